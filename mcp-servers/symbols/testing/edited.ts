import { changeBetween, memorySnapshot } from "../../repo/index.js";
import { createSymbols, symbolTools } from "../index.js";

/** A new text, a replacement within the old one, or null to delete the file. */
export type Edits = Record<string, string | [from: string, to: string] | null>;

export async function edited(files: Record<string, string>, edits: Edits = {}) {
  const base = memorySnapshot("base", new Map(Object.entries(files)));
  const texts = Object.entries(edits).map(([path, edit]): [string, string | null] => {
    if (!Array.isArray(edit)) return [path, edit];
    if (!files[path]!.includes(edit[0])) throw new Error(`${path} does not hold ${edit[0]}`);
    return [path, files[path]!.replace(edit[0], () => edit[1])];
  });
  const change = await changeBetween(base, base.withFiles(new Map(texts)), Object.keys(edits));
  const symbols = createSymbols(change);
  const tools = symbolTools(change, symbols);
  const call = async (name: string, args = {}): Promise<{ text: string; data: any }> => {
    const tool = tools.find((one) => one.name === name)!;
    const { text, data } = await tool.run(tool.input.parse(args), new AbortController().signal);
    return { text, data: tool.output.parse(data) };
  };
  return { change, symbols, call };
}
