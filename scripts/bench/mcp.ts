// What an editor waits for from the built server, which looks at the repository again for every call.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { builtCommand } from "../../testing/cli.js";
import { inScratchFolder } from "../../util/index.js";
import { generateWorkingTree, python } from "./support/generated-repo.js";
import { medianMs } from "./support/median.js";

async function measure(size: number, scratch: string) {
  const repo = generateWorkingTree(scratch, size, 0, python);
  const edit = (note: string) => writeFileSync(join(repo, python.pathOf(7)), `${python.textOf(7, false)}# ${note}\n`);
  edit("edited");
  const client = new Client({ name: "bench", version: "1" });
  const args = [builtCommand, "mcp", "--no-model", "--repo", repo];
  const env = { PROOFMARK_HOME: join(scratch, "home") };
  async function callers() {
    const result = await client.callTool({ name: "find_callers", arguments: { name: "f7" } });
    if (!JSON.stringify(result).includes(python.pathOf(6)))
      throw new Error(`A wrong answer: ${JSON.stringify(result)}`);
  }
  try {
    const figures = {
      start: await medianMs(1, () =>
        client.connect(new StdioClientTransport({ command: process.execPath, args, env })),
      ),
      "find_callers, nothing edited (median of 9)": await medianMs(9, callers),
      "find_callers after an edit (median of 9)": await medianMs(9, (round) => {
        edit(`edit ${round}`);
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
