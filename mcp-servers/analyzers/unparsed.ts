import { flatMapAsync, someOf } from "../../util/index.js";
import { isBulk, languageOf } from "../symbols/index.js";
import { changedFiles } from "./changed-code.js";
import type { Check } from "./types.js";

const maxNamed = 5;

/** The other checks pass over a file that is not parsed, which would then look clean. */
export const unparsedFiles: Check = {
  name: "unparsed files",
  rules: () => [],
  async run(context) {
    const files = changedFiles(context, ["source"]).filter(({ path }) => languageOf(path));
    const paths = await flatMapAsync(files, async ({ path }) =>
      isBulk((await context.change.head.read(path)) ?? "") ? [path] : [],
    );
    const note = `Too large or dense to parse, so no structural rule or cross-file check ran on: ${someOf(paths, maxNamed)}.`;
    return { hits: [], notes: paths.length ? [note] : [], unchecked: [{ paths, source: "rule" }] };
  },
};
