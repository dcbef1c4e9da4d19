// The reviews that an editor asks for. Each opens the repository and the settings anew, so none can be stale.

import type { Report } from "../../agent/report/index.js";
import type { ReviewOptions } from "../../agent/review/index.js";
import { wasSought } from "../../agent/review/sought.js";
import { waiversOf, withWaiver } from "../../agent/review/waivers.js";
import { reviewChange } from "../../agent/run.js";
import { openChange } from "../../mcp-servers/repo/index.js";
import { type Finding, loadPolicy } from "../../policies/index.js";
import { closing, InputError, uniqueBy } from "../../util/index.js";
import { openCurrent, runsCode } from "../current-change.js";
import { findingNow } from "../fixes/locate.js";
import { type LastReview, type Memory, reviewedOf, textsQuoted, tryToRemember } from "../memory/index.js";
import type { ModelChoice, Session } from "../session.js";
import { troubleIn } from "./diagnostics.js";

export interface Settings {
  home: string;
  base?: string;
  openSession(withModel: boolean, onDownload?: ModelChoice["onDownload"]): Promise<Session>;
}

export interface Repository {
  /** The top of the working tree, spelt as the editor reaches it. */
  root: string;
  memory: Memory;
  settings: Settings;
  /** The editor's last review with the model, if `memory` could not take it. */
  unremembered?: LastReview;
}

/** What the editor shows of one repository. */
export interface Shown {
  findings: Finding[];
  /** The saved text of the files that the findings quote, from which their lines are followed as the user types. */
  reviewed?: LastReview["reviewed"];
  /** Why the findings may not be all. */
  trouble?: string;
}

export type Watching = Pick<ReviewOptions, "signal" | "onEvent"> & Pick<ModelChoice, "onDownload">;

const sourceOf = ({ root, settings: { base } }: Repository) => ({
  repo: root,
  base,
  uncommitted: base ? true : undefined,
});

/** What programs find in the saved files, and what still stands of earlier reviews. */
export async function reviewSaved(repository: Repository): Promise<Shown> {
  await using session = closing(await repository.settings.openSession(false));
  await using change = closing(await openCurrent(sourceOf(repository)));
  const { memory } = repository;
  const [policy, dismissals, last] = await Promise.all([
    loadPolicy(change.policyFiles, session.localGuidelines),
    memory.dismissals(),
    // One that cannot be read is written over by the next.
    repository.unremembered ?? memory.lastReview().catch(() => undefined),
  ]);
  const review = await reviewChange(change, { operator: session.operator, policy, dismissals, build: false });

  const waivers = waiversOf(policy, dismissals);
  // The last review may have been a hook's, or one without the model.
  const known = last
    ? [...last.review.findings, ...(last.review.late ?? []), ...last.openIn(sourceOf(repository), change)]
    : [];
  const earlier = await Promise.all(
    uniqueBy(known, ({ fingerprint }) => fingerprint)
      .filter((finding) => !withWaiver(finding, waivers).waiver)
      .map(async (finding) => {
        const now = await findingNow(finding, change.head, last?.reviewed);
        return now?.evidence.length === finding.evidence.length ? now : [];
      }),
  );
  const findings = merged(review, earlier.flat()).filter(({ commit }) => !commit);
  return { findings, reviewed: reviewedOf(await textsQuoted(findings, change)), trouble: troubleIn(review) };
}

/** A proven finding keeps the model's explanation and patch. What only a model, a run or a build can find is added. */
function merged(review: Report, earlier: Finding[]): Finding[] {
  const byFingerprint = new Map(earlier.map((finding) => [finding.fingerprint, finding]));
  const explained = review.findings.map((finding) => {
    const before = byFingerprint.get(finding.fingerprint);
    byFingerprint.delete(finding.fingerprint);
    const isSame = before?.title === finding.title && before.evidence.length >= finding.evidence.length;
    return isSame ? before : finding;
  });
  return [...explained, ...[...byFingerprint.values()].filter((finding) => !wasSought(finding, review))];
}

async function withModel({ settings }: Repository, onDownload: Watching["onDownload"]) {
  const { model, ...session } = await settings.openSession(true, onDownload);
  if (model) return closing({ ...session, model });
  await session.close();
  throw new InputError("this needs a model, and the server was started with --no-model");
}

/** As `proofmark review` does it, and remembered likewise. The model is let go afterwards. */
export async function reviewWithModel(
  repository: Repository,
  { onDownload, ...watching }: Watching,
  warn: (text: string) => void,
): Promise<Report> {
  const { memory } = repository;
  await using session = await withModel(repository, onDownload);
  await using change = closing(await openChange(sourceOf(repository)));
  const run = runsCode(change, session);
  const review = await reviewChange(change, { ...session, ...watching, run, dismissals: await memory.dismissals() });
  const remembered = await tryToRemember(memory, warn, review, change, sourceOf(repository));
  repository.unremembered = undefined;
  if (remembered) return remembered;
  repository.unremembered = {
    review,
    reviewed: reviewedOf(await textsQuoted(review.findings, change)),
    openIn: () => [],
  };
  return review;
}

/** The finding with a checked patch for the saved files, if the model can write one. */
export async function writeFix(repository: Repository, finding: Finding, { onDownload, signal }: Watching) {
  await using session = await withModel(repository, onDownload);
  await using change = closing(await openCurrent(sourceOf(repository)));
  const { proposeFixes } = await import("../fixes/propose.js");
  const [fixed = finding] = await proposeFixes([finding], change, { ...session, signal });
  return fixed;
}
