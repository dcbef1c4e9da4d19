// What an editor waits for from the built server, which looks at the repository again for every call.
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { builtCommand } from "../../testing/cli.js";
import { createRepo } from "../../testing/repo.js";
import { inScratchFolder } from "../../util/index.js";
import { medianMs } from "./support/median.js";

async function measure(size: number, folder: string) {
  const repo = createRepo(folder);
  const file = (n: number) =>
    `from p${(n + 1) % 50}.m${n + 1} import f${n + 1}\n\ndef f${n}():\n    return f${n + 1}()\n`;
  repo.commit(Object.fromEntries(Array.from({ length: size }, (_, n) => [`p${n % 50}/m${n}.py`, file(n)])));
  repo.write({ "p7/m7.py": `${file(7)}# edited\n` });
  const client = new Client({ name: "bench", version: "1" });
  const args = [builtCommand, "mcp", "--no-model", "--repo", repo.dir];
  const env = { PROOFMARK_HOME: join(repo.dir, ".git/home") };
  async function callers() {
    const result = await client.callTool({ name: "find_callers", arguments: { name: "f7" } });
    if (!JSON.stringify(result).includes("m6.py")) throw new Error(`A wrong answer: ${JSON.stringify(result)}`);
  }
  try {
    const figures = {
      start: await medianMs(1, () =>
        client.connect(new StdioClientTransport({ command: process.execPath, args, env })),
      ),
      "find_callers, nothing edited (median of 9)": await medianMs(9, callers),
      "find_callers after an edit (median of 9)": await medianMs(9, (round) => {
        repo.write({ "p7/m7.py": `${file(7)}# edit ${round}\n` });
        return callers();
      }),
    };
    return Object.entries(figures).map(([name, taken]) => ({
      measure: `${size} files: ${name}`,
      value: `${taken} ms`,
    }));
  } finally {
    await client.close();
  }
}

export const run = async () => [
  ...(await inScratchFolder((folder) => measure(100, folder))),
  ...(await inScratchFolder((folder) => measure(10_000, folder))),
];
