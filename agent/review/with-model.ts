import type { ChangedFile } from "../../mcp-servers/repo/index.js";
import type { ChangedUses } from "../../mcp-servers/symbols/index.js";
import { atLeast, type Finding } from "../../policies/index.js";
import { messageOf, sha256, unique } from "../../util/index.js";
import { Conversation } from "../conversation/index.js";
import type { Model } from "../model/index.js";
import type { Facts } from "./facts.js";
import { standingOf } from "./first-use/check.js";
import { weighIntent } from "./intent.js";
import { createPlanner, type Planner, readerOf } from "./planner.js";
import { readChange } from "./read-change.js";
import type { Work } from "./review.js";
import { behaviourOf, mostTelling, type Runs, suggestInputs } from "./runs/index.js";
import { defaultContext } from "./types.js";
import { findUses } from "./uses.js";
import { withWaiver } from "./waivers.js";

/** The model's part of a review: check the model, read the change, weigh its intent, explain and fix. */
export async function* withModel(
  work: Work & { model: Model },
  files: ChangedFile[],
  grounded: Facts,
  ran?: Runs,
): AsyncGenerator<Facts> {
  const { change, model, policy, signal, tools, emit } = work;
  const { context = defaultContext, filter = true, fixes = true } = work.stages ?? {};
  const isWaived = (finding: Finding) => withWaiver(finding, work.waivers).waiver !== undefined;

  emit({ type: "phase", phase: "check-model" });
  const info = await model.info(signal);
  const { passed: trusted, thinking, access, doubt, advice, modelCheck } = await standingOf(work);
  const follow = context === "tools" && !change.partial;
  const planner = createPlanner({
    access,
    info,
    change,
    policy,
    tools,
    trusted,
    thinking,
    follow,
    filter,
    isWaived,
    emit,
  });
  const readerHash = sha256([readerOf(planner), Boolean(ran)]);
  yield { provenance: { modelId: info.id, modelCheck, readerHash }, notes: doubt ? [`${doubt}. ${advice}`] : [] };

  emit({ type: "phase", phase: "inspect" });
  const { uses, ...affected } = follow ? await changedUses(planner) : { uses: [] };
  yield { ...affected, notes: [...planner.notes, ...(policy.notes ?? [])] };

  const runs =
    ran &&
    (await suggestInputs(ran, { tools: planner.tools, converse: () => new Conversation(access), trusted, signal }));
  if (runs) yield { behaviour: behaviourOf(runs), notes: runs.notes, cutShort: runs.cutShort };

  const { findings: known = [], leads = [] } = grounded;
  const found = { known, leads, uses, behaviour: runs ? mostTelling(runs) : [] };
  const read = await readChange(planner, files, found, { widen: context !== "diff", announce: work.announce });
  yield read.facts;
  if (read.error) throw read.error;
  if (!trusted || read.facts.failures?.length) return;

  const findings = (read.facts.findings ?? []).filter((finding) => !isWaived(finding));
  yield await weighIntent(planner, read, findings);

  const proven = findings.filter(({ source, severity }) => source !== "model" && atLeast(severity, "medium"));
  if (!fixes || !proven.length) return;
  emit({ type: "phase", phase: "fix" });
  const { explainAndFix } = await import("./fix/index.js");
  // The review is whole without this step, so its failure costs only the patches.
  yield await explainAndFix(proven, { ...access, change, tools: planner.tools }).then(
    (explained) => ({ findings: explained }),
    (error) => ({
      notes: [`No patches were written: ${signal?.aborted ? "the step was interrupted" : messageOf(error)}.`],
    }),
  );
}

async function changedUses({ tools, access }: Planner): Promise<Facts & { uses: ChangedUses[] }> {
  const { uses, failure } = await findUses(tools, access.signal);
  if (failure) return { uses, failures: [failure] };
  const affects = uses
    .map(({ name, at, uses }) => ({
      name,
      paths: unique(uses.map(({ path }) => path)).filter((path) => path !== at.path),
    }))
    .filter(({ paths }) => paths.length);
  return { uses, affects };
}
