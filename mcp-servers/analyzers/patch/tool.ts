import { z } from "zod";
import { defineTool, type Tool } from "../../tool.js";
import type { CheckContext, Grounding } from "../types.js";

const lines = {
  fromLine: z.int().positive(),
  toLine: z.int().positive(),
  replacement: z.string().max(20_000).describe("The new text of those lines."),
};
const edit = z.object({ path: z.string(), ...lines });
const input = z.object({
  fingerprint: z.string().describe("The finding that the patch is meant to remove."),
  ...lines,
  path: z.string().optional().describe("The file, unless it is the finding's own."),
  edits: z.array(edit).max(40).optional().describe("Further edits of the same patch, in any file."),
  about: z.string().optional().describe("The title and advice of a finding that no analyzer knows."),
});
const output = z.object({
  ok: z.boolean(),
  reason: z.string().optional(),
  replacement: z.string(),
  edits: z.array(edit),
  reanalyzed: z.boolean(),
  checked: z.array(z.string()),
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
      return { text: data.ok ? `Checked: ${data.checked.join(", ")}.` : `Refused: ${data.reason}.`, data };
    },
  });
}
