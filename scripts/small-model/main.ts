// `npm run -s model:small -- [135M|360M|1.7B|3B]` prints the path of that SmolLM as a GGUF.
import { showDownload } from "../../cli/download-bar.js";
import { messageOf } from "../../util/index.js";
import { smallModel } from "./index.js";

try {
  console.log(await smallModel(process.argv[2], { onDownload: showDownload(process.stderr) }));
} catch (error) {
  console.error(`Cannot make the small model: ${messageOf(error)}`);
  process.exitCode = 1;
}
