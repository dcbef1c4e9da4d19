import type { Span } from "../../policies/index.js";
import { changedFile } from "../repo/index.js";
import { createSymbols, lineOf, type Side } from "../symbols/index.js";
import { contrastOf, phrase } from "./contrast.js";
import { runLanguageOf } from "./languages/index.js";
import { statementAround } from "./nodes.js";
import { hasReached } from "./pair.js";
import { retest } from "./project-tests.js";
import { testId } from "./ran.js";
import { readScript, type Script, scriptText, trialOf } from "./script.js";
import { testIn } from "./sentence.js";
import type { Outcome } from "./session.js";
import { proofVariant } from "./stage.js";
import type { Target } from "./targets.js";
import type { FaultState, Proof, RunContext } from "./types.js";
import { CannotRun, type Workshop, whyNotRun } from "./workshop.js";

const maxPrinted = 800;

function runOnce(
  script: Script,
  side: Side,
  workshop: Workshop,
  signal: AbortSignal,
  context = workshop.context,
): Promise<Outcome> {
  const { path, isolated, code } = script;
  const plan = { side, signal, paths: [path], exposes: ({ name }: { name: string }) => code.includes(name) };
  return workshop.withStage(
    plan,
    async (stage) => {
      const { calling } = runLanguageOf(path) ?? {};
      const session = stage(path, isolated, proofVariant);
      const trial = calling && { ...(await trialOf(script, calling)), seconds: context.operator.runs.callSeconds };
      const [outcome] = await session.run(trial ? [trial] : []).finally(() => session.close());
      if (!outcome || session.failure) throw new CannotRun(`${path} does not load: ${session.failure}`);
      return outcome;
    },
    context,
  );
}

function told(path: string, outcome: Outcome, tense: "past" | "present"): string {
  const printed = outcome.printed.trim().slice(0, maxPrinted);
  const isSilent = printed && outcome.value === runLanguageOf(path)?.calling?.values.none[0];
  const changes = Object.entries(outcome.changes).map(
    ([name, [, value]]) => `${name} ${tense === "past" ? "was" : "is"} left as ${value.slice(0, 200)}`,
  );
  const verb = tense === "past" ? "printed" : "prints";
  return [...(isSilent ? [] : [phrase(outcome, tense)]), ...changes, ...(printed ? [`${verb}: ${printed}`] : [])].join(
    "\n",
  );
}

/** Runs a model's script on head, and on base if the file is there. It proves something only if it ran the cited lines. */
export async function testClaim(
  at: Span,
  text: string,
  workshop: Workshop,
  signal: AbortSignal,
): Promise<{ text: string; proof?: Proof }> {
  const file = await workshop.context.symbols.file(at.path);
  if (!file) throw new CannotRun(`there is no source file ${at.path}`);
  const statement = statementAround(file, file.startOfLine(at.fromLine));
  const cited = { ...at, fromLine: Math.min(at.fromLine, statement ? lineOf(statement) : Infinity) };

  let script = readScript(text, at.path);
  let head = await runOnce(script, "head", workshop, signal);
  const counts = ({ ended, lines }: Outcome) => ended !== "invalid" && hasReached(lines, cited);
  if (!counts(head) && !script.isolated) {
    const alone = await runOnce({ ...script, isolated: true }, "head", workshop, signal);
    if (counts(alone)) [script, head] = [{ ...script, isolated: true }, alone];
  }
  if (head.ended === "invalid") return { text: `The script is broken, and settles nothing: ${head.value}` };
  const after = told(at.path, head, "present");
  if (!counts(head))
    return { text: `The script did not run lines ${at.fromLine}-${at.toLine}, and settles nothing. It ${after}` };

  const base = await runOnBase(script, workshop, signal);
  const before = base?.lines.length && base.ended !== "invalid" ? told(at.path, base, "past") : undefined;
  const lines = [
    `It ran the cited lines, and ${after}`,
    ...(before ? [`Before the change it ${before}`] : []),
    ...(head.standIns
      ? [`Stand-ins took part${head.calls.length ? `, in: ${head.calls.slice(0, 6).join("; ").slice(0, 400)}` : "."}`]
      : []),
  ];
  return {
    text: lines.join("\n"),
    proof: { script: scriptText(script, runLanguageOf(at.path)?.calling?.comment ?? ""), before, after },
  };
}

/** Undefined if base lacks the file, or cannot run it. */
async function runOnBase(script: Script, workshop: Workshop, signal: AbortSignal): Promise<Outcome | undefined> {
  const { status, oldPath = script.path } = changedFile(workshop.context.change, script.path) ?? {};
  if (status === "added") return undefined;
  return runOnce({ ...script, path: oldPath }, "base", workshop, signal).catch((error) => void whyNotRun(error));
}

/** Whether a proof still holds once some files are patched. Undefined if the run cannot tell. */
export async function recheck(
  proof: Proof,
  files: Record<string, string>,
  targets: Target[],
  workshop: Workshop,
  signal: AbortSignal,
): Promise<FaultState | undefined> {
  const change = {
    ...workshop.context.change,
    head: workshop.context.change.head.withFiles(new Map(Object.entries(files))),
  };
  const test = testIn(proof.script);
  if (test) {
    const { path = "", name = "" } = test;
    const ids = proof.runs?.length ? proof.runs : [testId(path, name)];
    return retest(ids, targets, change.head, await workshop.testing(signal));
  }
  const script = readScript(proof.script);
  const patchedContext: RunContext = { ...workshop.context, change, symbols: createSymbols(change) };
  const patched = await runOnce(script, "head", workshop, signal, patchedContext);
  if (patched.ended === "invalid") return undefined;
  const isAlike = (a: Outcome, b: Outcome) => !contrastOf(a, b) && a.ended === b.ended && a.printed === b.printed;
  if (isAlike(await runOnce(script, "head", workshop, signal), patched)) return "remains";
  const base = proof.before ? await runOnBase(script, workshop, signal) : undefined;
  if (base && isAlike(base, patched)) return "gone";
  // An outcome that is new, and not the old one either, may or may not be right.
  return proof.before || patched.fault || patched.ended === "hung" ? undefined : "gone";
}
