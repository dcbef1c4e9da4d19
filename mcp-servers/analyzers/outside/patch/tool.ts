import { z } from "zod";
import { defineTool, type Tool } from "../../../tool.js";
import type { CheckContext, Grounding } from "../../types.js";

const input = z.object({
  fingerprint: z.string().describe("The finding that the patch is meant to remove."),
  fromLine: z.int().positive(),
  toLine: z.int().positive(),
  replacement: z.string().max(20_000).describe("The new text of those lines."),
  path: z.string().optional().describe("The file, for a finding that no analyzer knows."),
});
const output = z.object({
  ok: z.boolean(),
  reason: z.string().optional(),
  replacement: z.string(),
  reanalyzed: z.boolean(),
});
export type Patch = z.output<typeof input>;
export type PatchVerdict = z.output<typeof output>;

export function checkPatchTool(context: CheckContext, grounding: () => Promise<Grounding>): Tool {
  return defineTool({
    name: "check_patch",
    description: "Applies a patch in memory and says whether it parses, removes the finding and adds no other.",
    input,
    output,
    async run(patch, signal) {
      const { checkPatch } = await import("./check.js");
      const data = await checkPatch(patch, { ...context, signal }, await grounding());
      const passed = data.reanalyzed ? "The patch removes the finding." : "The patch applies; not re-analyzed.";
      return { text: data.ok ? passed : `Refused: ${data.reason}.`, data };
    },
  });
}
