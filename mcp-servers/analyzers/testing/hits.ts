import { changeInMemory, withSettings } from "../../../testing/change.js";
import type { Change } from "../../repo/index.js";
import { createSymbols } from "../../symbols/index.js";
import { fileChecks } from "../file-checks.js";
import { runChecks } from "../ground.js";
import { structuralCheck } from "../structural/check.js";
import type { CheckContext } from "../types.js";

type Files = Record<string, string | null>;

export const contextFor = async (change: Change): Promise<CheckContext> => ({
  ...(await withSettings(change)),
  symbols: createSymbols(change),
});

/** `head` lists only the files that differ; null deletes one. */
export const contextOf = async (base: Record<string, string>, head: Files): Promise<CheckContext> =>
  contextFor((await changeInMemory(base, head)).change);

/** What the structural rules and the checks on single files say. */
export async function groundingOf(context: CheckContext) {
  const { grounding } = await runChecks(context, [structuralCheck, ...fileChecks]);
  if (grounding.failures.length) throw new Error(grounding.failures.join("\n"));
  return grounding;
}

export async function findingsOf(ruleId: string, base: Record<string, string>, head: Files) {
  return (await groundingOf(await contextOf(base, head))).findings.filter((finding) => finding.ruleId === ruleId);
}

/** `line: title` of each certain finding of a rule. */
export const said = async (ruleId: string, base: Record<string, string>, head: Files) =>
  (await findingsOf(ruleId, base, head)).map(({ fromLine, title }) => `${fromLine}: ${title}`);
