import type { Definition } from "../../mcp-servers/symbols/index.js";
import { holdsLine } from "../../policies/index.js";
import type { Tools } from "../tools/index.js";

/** None in a file that cannot be parsed. */
export const definitionsIn = async (
  tools: Tools,
  path: string,
  side?: "base",
  signal?: AbortSignal,
): Promise<Definition[]> =>
  (await tools.call<{ definitions: Definition[] }>("outline", { path, ...(side && { side }) }, signal)).data
    ?.definitions ?? [];

/** The innermost function that holds all of these lines. */
export const functionAround = (definitions: Definition[], ...lines: number[]): Definition | undefined =>
  definitions.findLast((each) => each.kind === "function" && lines.every((line) => holdsLine(each, line)));
