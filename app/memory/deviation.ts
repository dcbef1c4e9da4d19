import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { applyEdits, modify } from "jsonc-parser";
import { limits } from "../../mcp-servers/repo/limits.js";
import { type Deviation, deviationOf, deviationsPath, deviationsSchema, parseSettings } from "../../policies/index.js";
import { readIfPresent, refuseLinks } from "../../util/index.js";
import type { SavedDismissal } from "./index.js";

/** Adds the deviation that covers a dismissed finding to the working tree's file, whose comments and layout stay. */
export async function addDeviation(root: string, dismissal: SavedDismissal): Promise<Deviation> {
  const deviation = deviationOf(dismissal, dismissal.reason, dismissal.by);
  if (dismissal.ruleId) deviation.severity = undefined;
  // Only a rule within a function is narrow enough to need no more.
  if (dismissal.ruleId && dismissal.symbol) deviation.fingerprint = undefined;
  const file = join(root, deviationsPath);
  await refuseLinks(root, deviationsPath);
  const saved = (await readIfPresent(file, limits.fileBytes)) ?? "";
  const text = saved.trim() ? saved : '{\n  "deviations": []\n}\n';
  const reach = (each: Deviation) =>
    JSON.stringify([each.rule, each.path, each.function, each.fingerprint, each.severity, each.expires]);
  const { deviations } = parseSettings(deviationsSchema, text, deviationsPath);
  if (deviations.some((each) => reach(each) === reach(deviation))) return deviation;

  const indent = /^[ \t]+/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, applyEdits(text, modify(text, ["deviations", -1], deviation, { formattingOptions })));
  return deviation;
}
