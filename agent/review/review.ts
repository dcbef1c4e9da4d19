import type { Grounding } from "../../mcp-servers/analyzers/index.js";
import type { Change } from "../../mcp-servers/repo/index.js";
import { type Finding, faultyPlaces, isGrave, overlaps } from "../../policies/index.js";
import { InputError, messageOf, sha256 } from "../../util/index.js";
import { Meter } from "../conversation/meter.js";
import { promptsHash } from "../prompt.js";
import type { Tools } from "../tools/index.js";
import { version } from "../version.js";
import { conclude } from "./conclude.js";
import { sortFiles } from "./coverage.js";
import type { Facts } from "./facts.js";
import { behaviourOf, runChange } from "./runs/index.js";
import type { Review, ReviewEvent, ReviewOptions } from "./types.js";
import { type Waivers, waiversOf, withWaiver } from "./waivers.js";

/** What the steps of one review share. */
export interface Work extends ReviewOptions {
  change: Change;
  meter: Meter;
  waivers: Waivers;
  emit(event: ReviewEvent): void;
  /** Tells of findings as soon as they are known. Each is told once, and a waived one never. */
  announce(findings: Finding[], confirmed: boolean): void;
}

/**
 * Turns a change into a review. It throws only an `InputError`: every other failure, and an abort, ends in
 * an incomplete review that holds what was found until then.
 */
export async function review(change: Change, options: ReviewOptions): Promise<Review> {
  const { model, policy, signal, dismissals = [], onEvent: emit = () => {} } = options;
  const meter = new Meter({ limits: policy.config.limits, emit });
  const waivers = waiversOf(policy, dismissals);
  const announced = new Set<string>();
  function announce(findings: Finding[], confirmed: boolean) {
    for (const finding of findings.map((one) => withWaiver(one, waivers))) {
      if (!finding.waiver && !announced.has(finding.fingerprint)) emit({ type: "finding", finding, confirmed });
      announced.add(finding.fingerprint);
    }
  }

  const steps: Facts[] = [];
  try {
    for await (const facts of stepsOf({ ...options, change, meter, waivers, emit, announce })) {
      steps.push(facts);
      announce(facts.findings ?? [], true);
      announce(facts.unconfirmed ?? [], false);
    }
  } catch (error) {
    if (error instanceof InputError) throw error;
    steps.push({ failures: [signal?.aborted ? "the review was interrupted" : messageOf(error)] });
  }
  const commits = { base: change.base.id, head: change.head.id };
  const provenance = {
    ...commits,
    model: model?.name,
    version,
    promptsHash: promptsHash(),
    policyHash: sha256(policy),
  };
  return conclude(steps, { change, waivers, usage: meter.usage, provenance });
}

/** Everything that a program can prove is reported first, before any model is fetched or loaded. */
async function* stepsOf(work: Work): AsyncGenerator<Facts> {
  const { change, policy, model, meter, stages, signal } = work;
  const { toRead, ...unread } = await sortFiles(change, policy.config);
  yield unread;

  const tools = meter.watch(work.tools, "planner");
  work.emit({ type: "phase", phase: "ground" });
  const grounded = stages?.analyzers === false ? {} : await ground(tools, signal);
  yield grounded;

  if (tools.canRun) work.emit({ type: "phase", phase: "run" });
  const runs = tools.canRun ? await runChange(tools, signal) : undefined;
  const findings = withRunFindings(grounded.findings ?? [], runs?.findings ?? []);
  if (runs) {
    const { notes, ran } = runs;
    yield { findings, behaviour: behaviourOf(runs), notes, ran, ranInFull: !notes.length || undefined };
  }

  if (model && toRead.length)
    yield* (await import("./with-model.js")).withModel({ ...work, model }, toRead, { ...grounded, findings }, runs);
  else
    yield {
      files: toRead.map(({ path }) => ({ path, status: "reviewed", readBy: "programs", reason: "without a model" })),
    };
}

async function ground(tools: Tools, signal?: AbortSignal): Promise<Facts> {
  const { data, text } = await tools.call<Grounding & { inputError?: string }>("findings", {}, signal);
  if (data?.inputError) throw new InputError(data.inputError);
  return data ?? { failures: [`the analyzers failed: ${text}`] };
}

/** A run that crashes at a line which a check has faulted is that finding's proof, and no second finding. */
function withRunFindings(proven: Finding[], ran: Finding[]): Finding[] {
  const shows = (run: Finding, finding: Finding) =>
    finding.category === "defect" &&
    isGrave(finding) &&
    faultyPlaces(finding).some((place) => run.evidence.some((span) => overlaps(span, place)));
  const withProof = (finding: Finding): Finding => {
    const proof = ran.find((run) => shows(run, finding))?.proof;
    return proof ? { ...finding, proof } : finding;
  };
  return [...proven.map(withProof), ...ran.filter((run) => !proven.some((finding) => shows(run, finding)))];
}
