import { isPolicyFile } from "../../policies/index.js";
import { matchesGlob } from "../../util/glob.js";
import { someOf } from "../../util/index.js";
import type { MergeSettings } from "../config.js";
import type { Decision, FileFacts, Reviewed } from "../facts.js";
import { type Access, type Check, canWrite, type PullRequest } from "../forges/index.js";

export interface GateFacts {
  settings: Pick<MergeSettings, "checks" | "unreadPaths">;
  /** Of `target`. */
  reviewed: Pick<Reviewed, "review" | "tip" | "files" | "linkedFiles">;
  target: string;
  /** The required reports that CI has yet to upload. */
  awaited: string[];
  /** It holds, or once held, a commit of `@proofmark fix`. */
  ownCommit: boolean;
  statusRefused: boolean;
  /** How many of the review's findings fail the status. With a `failOn` of `low`, the review may still approve. */
  blocking: number;
  /** How many of the review's findings have no inline comment. */
  unposted: number;
  /** How many earlier findings it lacks that are not known to be fixed, and that no reviewer dismissed. */
  overlooked: number;
  pull: PullRequest;
  /** The target branch's tip now. */
  tip: string;
  authorAccess: Access;
  checks: Check[];
  openThreads: { own: number; others: number };
  /** Since the review, the request has waited for a conflict or for another reviewer. */
  waited: boolean;
}

/** Whether the request waits for something whose end calls for a new review. */
export const contested = ({ pull, openThreads }: GateFacts): boolean =>
  pull.mergeable === "conflict" || openThreads.others > 0;

const those = (...candidates: (string | false)[]) => candidates.filter((reason) => reason !== false);

export function decide(facts: GateFacts): Decision {
  const { reviewed, pull, awaited } = facts;
  const steps: [Decision["action"], string[]][] = [
    ["wait", those(pull.state !== "open" && "it is not open", pull.draft && "it is a draft")],
    [
      "review-again",
      those(
        pull.head !== reviewed.review.provenance.head && "it has a newer commit",
        pull.target !== facts.target && "its target changed",
        facts.waited && !contested(facts) && "its conflicts and other reviewers' threads have cleared",
      ),
    ],
    ["wait", awaited.map((name) => `CI has yet to upload the report "${name}"`)],
    ["person", needsPerson(facts)],
    ["wait", waitsFor(facts)],
    // Last, so that a busy target branch does not cost a review for each of its commits.
    ["review-again", those(facts.tip !== reviewed.tip && "its target moved")],
  ];
  const [action, reasons] = steps.find(([, reasons]) => reasons.length) ?? ["merge", []];
  return { action, reasons };
}

function needsPerson(facts: GateFacts): string[] {
  const { settings, reviewed, pull, unposted, overlooked, authorAccess } = facts;
  const { status, verdict, build, provenance, coverage, suppressed } = reviewed.review;
  const read = new Set(
    coverage.files.flatMap((file) => (file.status === "reviewed" && file.readBy === "model" ? file.path : [])),
  );
  const names = ({ path, oldPath }: FileFacts) => [path, oldPath];
  const unlisted = reviewed.files.filter(
    (file) => !names(file).every((name) => matchesGlob(name, settings.unreadPaths)),
  );
  const naming = (what: string, files: FileFacts[]) => {
    const paths = files.map(({ path }) => path);
    return paths.length > 0 && `${what}: ${someOf(paths, 5)}`;
  };
  return those(
    status !== "complete" && `the review is ${status}`,
    status === "complete" && verdict !== "approve" && "the review does not approve it",
    provenance.modelCheck !== "passed" && "no model that passed its first-use check read it",
    build?.status !== "passed" && `the build did not pass (${build?.status ?? "not run"})`,
    facts.blocking > 0 && "a finding blocks the merge",
    unposted > 0 && "a finding has no inline comment",
    overlooked > 0 && "an earlier finding was not found again, and is not known to be fixed",
    suppressed.some(({ waiver }) => waiver?.kind === "dismissal" && waiver.owner === pull.author) &&
      "its author dismissed a finding",
    naming(
      "not read in full",
      unlisted.filter(({ path }) => !read.has(path)),
    ),
    naming(
      "a mode change, symlink or submodule",
      unlisted.filter(({ kind, modeChanged }) => modeChanged || kind === "symlink" || kind === "submodule"),
    ),
    naming(
      "it changes Proofmark's own policy",
      reviewed.files.filter((file) =>
        names(file).some((name) => isPolicyFile(name) || reviewed.linkedFiles?.includes(name)),
      ),
    ),
    facts.ownCommit && "Proofmark pushed a commit to it",
    facts.statusRefused && "the forge refuses Proofmark's status",
    !canWrite(authorAccess) && "its author is not known to have write access",
    pull.fork && "it comes from a fork, where people without write access can push",
  );
}

function waitsFor({ settings, pull, checks, openThreads }: GateFacts): string[] {
  const succeeded = (name: string) => {
    const runs = checks.filter((check) => check.name === name);
    return runs.length > 0 && runs.every((run) => run.succeeded);
  };
  const forge = {
    yes: false as const,
    conflict: "it has conflicts",
    blocked: "one of the forge's own rules blocks it",
    unknown: "the forge is still checking for conflicts",
  };
  return those(
    forge[pull.mergeable],
    openThreads.others > 0 && "another reviewer's thread or request for changes is open",
    openThreads.own > 0 && "a person has yet to resolve Proofmark's threads",
    ...settings.checks.map((name) => !succeeded(name) && `the check "${name}" has not succeeded`),
  );
}
