import { foundText, oneLine } from "../../agent/report/index.js";
import { blockersIn, gradeOf } from "../../agent/review/index.js";
import type { Finding } from "../../policies/index.js";
import { clip, plural, unique } from "../../util/index.js";
import type { Facts, Reviewed } from "../facts.js";
import { type PullRequest, type Status, statusName, statusStates } from "../forges/index.js";
import type { Standing } from "../marker.js";

/** A request, as far as its status goes. */
export type Subject = Pick<PullRequest, "number" | "head" | "target">;

/** Another target makes another diff, so an outcome holds only for the commit and the target that were reviewed. */
export const appliesTo = (standing: Standing | undefined, { head, target }: Subject): standing is Standing =>
  standing?.commit === head && standing.target === target;

export const dueStatus: Status = { state: "pending", description: "Waiting for the review." };

/** In any mode but `enforcing`, findings are advice. */
export const blockers = ({ settings }: Facts, { review, failOn }: Reviewed): Finding[] =>
  settings.mode === "enforcing" ? blockersIn(review, failOn) : [];

/** The status that the request would give its commit, if no other request were at it. */
export function standingOf(facts: Facts): Standing {
  const { pull, page, progress } = facts;
  const url = page.summary?.comment.url ?? pull.url;
  return { ...statusOf(facts), url, commit: pull.head, target: pull.target, stopped: progress.kind === "stopped" };
}

/** Only a complete review of the request as it is now, with every required report, can pass. */
function statusOf(facts: Facts): Status {
  const { progress } = facts;
  if (progress.kind === "due") return dueStatus;
  if (progress.kind === "stopped") return { state: "error", description: progress.why };
  if (progress.kind === "failed") return { state: "error", description: "The review failed. The summary says why." };

  const { reviewed, awaited } = progress;
  const { findings, suppressed, provenance } = reviewed.review;
  const say = (state: Status["state"], ...sentences: (string | false)[]) => ({
    state,
    description: [...sentences, waivers(suppressed)].filter(Boolean).join(" "),
  });
  const found = !findings.length && suppressed.length ? "No open findings" : foundText(findings);
  const blocking = blockers(facts, reviewed);
  const grade = gradeOf(reviewed.review, blocking);
  if (grade === "incomplete") return say("error", `Incomplete review. ${found} so far.`);
  if (grade === "blocking") return say("failure", `${plural(blocking.length, "finding")} to fix before the merge.`);
  if (grade !== "complete") return say("error", `The model failed its first-use check. ${found} without it.`);
  if (awaited.length) return say("pending", `Waiting for CI's report: ${awaited.join(", ")}.`);
  const [worst] = findings;
  return say(
    "success",
    worst ? `${found}, ${worst.severity} at worst.` : `${found}.`,
    !!worst && facts.settings.mode !== "enforcing" && "Advisory only.",
    !provenance.model && "No model.",
  );
}

function waivers(suppressed: Finding[]): string {
  const all = suppressed.flatMap(({ waiver }) => waiver ?? []);
  const distinct = (key: "owner" | "rationale") => unique(all.map((waiver) => waiver[key]));
  return all.length
    ? `${all.length} waived by ${distinct("owner").join(", ")}: ${distinct("rationale").join("; ")}`
    : "";
}

/** GitHub takes 140 characters, and none that needs four bytes. */
const fitted = (description: string) => clip(oneLine(description.replace(/[\u{10000}-\u{10ffff}]/gu, "")), 139);

interface CommitFacts {
  /** Of the open requests at the commit, by number. */
  standings: Map<number, Standing>;
  /** Our statuses as the forge has them. */
  shown: Map<string, Status>;
  enforcing: boolean;
  requiresByName: boolean;
}

/**
 * The statuses that must be written, by name. A forge keeps one status for a commit, however many requests are at it,
 * so it gets the worst of theirs. A new request shows that status before we can hear of it, so there is also one for
 * each target, which a branch's rules can require beside the first.
 */
export function statusChanges({ standings, shown, enforcing, requiresByName }: CommitFacts): [string, Status][] {
  const worstFirst = [...standings].sort(
    ([a, one], [b, other]) => statusStates.indexOf(other.state) - statusStates.indexOf(one.state) || a - b,
  );
  // A draft needs no red mark, unless it would otherwise show some other outcome.
  if (!shown.size && worstFirst.every(([, { stopped }]) => stopped)) return [];

  const wanted = new Map<string, Status>();
  const want = (name: string, { state, description, url }: Status) => {
    const advice = !enforcing && state !== "success" ? "Advisory: " : "";
    if (!wanted.has(name))
      wanted.set(name, { state, description: fitted(advice + description), url, advisory: !enforcing });
  };
  for (const [number, standing] of worstFirst) {
    const whose = standings.size > 1 ? `Request ${number}, of ${standings.size} at this commit: ` : "";
    const status = { ...standing, description: whose + standing.description };
    const ofTarget = `${statusName}/${standing.target}`;
    want(statusName, status);
    // Outside `enforcing`, one that is there may still be required, and must not stay as it was.
    if (requiresByName && (enforcing || shown.has(ofTarget))) want(ofTarget, status);
  }
  for (const [name, { state, url }] of shown) {
    if (state === "pending")
      want(name, { state: "error", description: "The request moved on before its review ended.", url });
  }
  // Not every forge has a word for each of our states. The description tells them apart.
  const face = (status?: Status) =>
    status && JSON.stringify([status.state === "success", status.description, status.url || ""]);
  return [...wanted].filter(([name, status]) => face(status) !== face(shown.get(name)));
}
