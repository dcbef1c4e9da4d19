import { isDeepStrictEqual } from "node:util";
import { wasSought } from "../../agent/review/sought.js";
import { secretRule } from "../../mcp-servers/analyzers/secrets/rule.js";
import { joinRuns } from "../../mcp-servers/run/ran.js";
import { atLeast, deviationsPath, type Finding } from "../../policies/index.js";
import { unique } from "../../util/index.js";
import type { Facts, Footing, Reviewed } from "../facts.js";
import type { InlineComment } from "../forges/index.js";
import { type Mark, markOf, type Settled, withMarker, withoutMarker } from "../marker.js";
import { type Edit, pairOnPage } from "../page.js";
import { wasTouched } from "./anchor.js";
import { commentText, commitName, type Group, withOutcome } from "./comment.js";

/** A finding that has a comment, in this review or an earlier one. */
export interface Posted {
  /** The id that its comment shows. */
  fingerprint: string;
  /** Its id in this review, if it is in it. */
  current?: string;
  ruleId?: string;
  url: string;
  state: "open" | Settled;
}

export interface Placement {
  posted: Posted[];
  /** Why a finding has no inline comment, by fingerprint. */
  withheld: Record<string, string>;
}

const largestGroup = 30;

/** The comments that the page lacks, and why the other findings get none. */
export function newThreads(facts: Facts, reviewed: Reviewed) {
  const { page, settings } = facts;
  const { review, places } = reviewed;
  const pairs = pairOnPage(review, page);
  const live = new Set<Mark | undefined>(review.findings.map((finding) => pairs.get(finding)));
  const room =
    settings.comments.max - page.own("finding").filter(({ marker }) => marker.marks.some((m) => live.has(m))).length;
  // Once the summary is this review's, its list of hunks is too, and it says instead what was left out the first time.
  const summary = page.summary?.marker;
  const decided = summary?.review === reviewed.id ? summary.withheld : undefined;
  const readBefore = new Set(decided || reviewed.requested ? [] : summary?.read);

  const groups: Group[] = [];
  const place = (finding: Finding): string | undefined => {
    const { anchor, hunks = [] } = places[finding.fingerprint] ?? {};
    if (decided?.[finding.fingerprint]) return decided[finding.fingerprint];
    if (!atLeast(finding.severity, settings.comments.floor)) return "below the severity floor";
    const group = groups.find(({ lead }) => lead.ruleId && lead.ruleId === finding.ruleId);
    if (group) {
      if (group.repeats.length + 1 >= largestGroup) return "one of many repeats";
      return void group.repeats.push(finding);
    }
    if (!anchor) return finding.commit ? "in an earlier commit" : reviewed.hunks ? "outside the diff" : "not posted";
    if (finding.source === "model" && hunks.every((hunk) => readBefore.has(hunk))) return onOldCode;
    if (groups.length >= room) return "over the cap";
    return void groups.push({ lead: finding, repeats: [], anchor });
  };
  const withheld: Record<string, string> = {};
  for (const finding of review.findings.filter((one) => !pairs.has(one))) {
    // A planned one that is still missing when the page is read again was refused.
    withheld[finding.fingerprint] = place(finding) ?? refusedByForge;
  }

  const comments = groups.map((group): InlineComment => {
    const findings = [group.lead, ...group.repeats];
    const hunks = unique(findings.flatMap(({ fingerprint }) => places[fingerprint]?.hunks ?? []));
    const marks = findings.map(markOf).map((mark) => withStretches(mark, reviewed.places[mark.fingerprint]));
    const marker = { kind: "finding" as const, marks, hunks };
    return { anchor: group.anchor, body: withMarker(marker, commentText(group, facts, reviewed)) };
  });
  return { comments, withheld };
}

const withStretches = (mark: Mark, footing?: Footing): Mark =>
  mark.source === "model" && footing?.stretches?.length ? { ...mark, stretches: footing.stretches } : mark;

const onOldCode = "on code that was reviewed before";
const refusedByForge = "refused by the forge";

/** Whether a reason could not be worked out again from the page. */
export const mustBeKept = (reason: string): boolean => reason === onOldCode || reason === refusedByForge;

/** What became of each posted finding, and the edits that make the comments say so. */
export function settleThreads({ page }: Facts, reviewed: Reviewed) {
  const { review, places, secretPaths, lacksReport } = reviewed;
  const findingOf = new Map([...pairOnPage(review, page)].map(([finding, mark]) => [mark, finding]));
  const posted: Posted[] = [];
  const edits: Edit[] = [];
  for (const own of page.own("finding")) {
    const { comment, marker } = own;
    // That a finding is missing proves little: the review may have failed, and a model may overlook what it once saw.
    const isGone = (mark: Mark) => {
      if (!wasSought(mark, review) || (mark.ruleId === secretRule.id && secretPaths.includes(mark.path))) return false;
      if (mark.source === "model") return wasTouched({ hunks: marker.hunks, stretches: mark.stretches }, reviewed);
      return !(mark.source === "analyzer" && lacksReport);
    };
    const marks = marker.marks.map((mark) => {
      const finding = findingOf.get(mark);
      const before = mark.settled ?? marker.settled;
      const settled = finding ? finding.waiver && "dismissed" : isGone(mark) ? "addressed" : before;
      const { fingerprint, ruleId } = mark;
      posted.push({ fingerprint, current: finding?.fingerprint, ruleId, url: comment.url, state: settled ?? "open" });
      const runs = finding?.proof?.runs;
      const proof = runs?.length ? joinRuns(mark.proof, runs) : mark.proof;
      // An edit that the finding outlived did not mend it.
      const now = withStretches(mark, finding && places[finding.fingerprint]);
      const changed = settled !== before || !isDeepStrictEqual([proof, now.stretches], [mark.proof, mark.stretches]);
      return { mark: { ...now, settled, proof }, changed, waiver: finding?.waiver };
    });
    if (!marks.some(({ changed }) => changed)) continue;

    const words = new Map<string, string>();
    for (const { mark, waiver } of marks.filter(({ mark }) => mark.settled)) {
      words.set(
        mark.fingerprint,
        mark.settled === "addressed" ? "Fixed" : waiver?.kind === "deviation" ? "Waived" : "Dismissed",
      );
    }
    const banner = bannerFor([...words.values()], marks.length, review.provenance.head);
    const next = { ...marker, settled: undefined, marks: marks.map(({ mark }) => mark) };
    edits.push({ ...own, body: withMarker(next, withOutcome(withoutMarker(comment.body), banner, words)) });
  }
  return { posted, edits };
}

function bannerFor(words: string[], places: number, head: string): string | undefined {
  if (!words.length) return undefined;
  if (words.length < places) return `**Still open: ${places - words.length} of ${places} places.**`;
  if (words.includes("Dismissed")) return "**Dismissed.**";
  if (words.includes("Waived")) return `**Waived** by a deviation in \`${deviationsPath}\`.`;
  return `**Addressed** as of commit ${commitName(head)}.`;
}
