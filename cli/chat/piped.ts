import { createInterface } from "node:readline";
import { oneLine } from "../../agent/report/index.js";
import { maskSecrets } from "../../mcp-servers/repo/index.js";
import { DiffLines, isFence, splitDiff } from "./diff-lines.js";
import { type Input, isYes } from "./input.js";

/** One message a line. A diff, a fenced block, or lines that end in a backslash make one message. */
export function pipedInput(input: NodeJS.ReadableStream, output: NodeJS.WritableStream): Input {
  const reader = createInterface({ input, crlfDelay: Infinity });
  const lines = reader[Symbol.asyncIterator]();
  let ahead: string | undefined;
  const peek = async () => {
    ahead ??= (await lines.next()).value?.replace(/^\uFEFF/, "");
    return ahead;
  };
  const take = async () => {
    const line = await peek();
    ahead = undefined;
    return line;
  };

  async function message(): Promise<string | undefined> {
    const first = await take();
    if (first === undefined) return undefined;
    const parts = [first];
    const diff = new DiffLines();
    if (isFence(first)) {
      for (let line = await take(); line !== undefined; line = await take()) {
        parts.push(line);
        if (isFence(line)) break;
      }
    } else if (diff.holds(first)) {
      while ((await peek()) !== undefined && diff.holds(ahead ?? "")) parts.push((await take()) ?? "");
    } else {
      while (parts.at(-1)?.endsWith("\\")) parts.push((parts.pop() ?? "").slice(0, -1), (await take()) ?? "");
    }
    return parts.join("\n");
  }

  return {
    interactive: false,
    async next() {
      const text = await message();
      if (text?.trim()) output.write(`> ${splitDiff(text) ? "[a diff]" : oneLine(maskSecrets(text))}\n`);
      return text;
    },
    /** A line that is no answer means no, and is the next message. */
    async confirm(question) {
      while ((await peek())?.trim() === "") await take();
      const yes = isYes(ahead);
      if (yes || /^no?$/i.test(ahead?.trim() ?? "")) await take();
      output.write(`${question} ${yes ? "yes" : "no"}\n`);
      return yes;
    },
    close: () => reader.close(),
  };
}
