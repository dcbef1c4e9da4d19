import type { Definition } from "../../mcp-servers/symbols/index.js";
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
