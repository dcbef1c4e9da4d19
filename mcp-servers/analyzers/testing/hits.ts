import { loadPolicy, operatorConfigSchema } from "../../../policies/index.js";
import { type Change, changeBetween, memorySnapshot } from "../../repo/index.js";
import { createSymbols } from "../../symbols/index.js";
import { fileChecks } from "../file-checks.js";
import { runChecks } from "../ground.js";
import { structuralCheck } from "../structural/check.js";
import type { CheckContext } from "../types.js";

type Files = Record<string, string | null>;

export async function contextFor(change: Change): Promise<CheckContext> {
  const policy = await loadPolicy(change.policyFiles);
  return { change, policy, symbols: createSymbols(change), operator: operatorConfigSchema.parse({}) };
}

/** A change held in memory. `head` lists only the files that differ; null deletes one. */
export async function contextOf(base: Record<string, string>, head: Files): Promise<CheckContext> {
  const before = memorySnapshot("base", new Map(Object.entries(base)));
  return contextFor(await changeBetween(before, before.withFiles(new Map(Object.entries(head))), Object.keys(head)));
}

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
