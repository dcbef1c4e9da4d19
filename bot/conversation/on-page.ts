import { codeSpan } from "../../agent/report/index.js";
import { amended, type Dismissal, type Review } from "../../agent/review/index.js";
import { dismissalFor, dismissedBy } from "../../agent/review/waivers.js";
import { bySeverityThenPlace, type Finding } from "../../policies/index.js";
import { uniqueBy } from "../../util/index.js";
import type { Facts } from "../facts.js";
import { canWrite, type Forge } from "../forges/index.js";
import type { Mark } from "../marker.js";
import { marksIn, type Page, pairOnPage } from "../page.js";
import { commandsOn } from "./commands.js";
import { type AuthorRule, isSecret, kindOf, mayFollow, objectionTo } from "./dismissals.js";
import { accessRefusal, askForReason } from "./respond.js";
import { choose, type Target } from "./targets.js";

/** A dismissal of a finding that has a comment. `url` is the command's. */
type OfMark = Pick<Dismissal, "by" | "reason"> & { mark: Mark; url: string };
type Renamed = OfMark & { finding: Finding };

/** The dismissals that a request's comments give, read afresh by each one-shot run, and why any other does not count. */
export async function dismissalsOnPage(page: Page, rule: AuthorRule, accessOf: Forge["access"]) {
  const posted: Target[] = marksIn(page).map((mark) => ({
    mark,
    ids: [mark.fingerprint],
    label: codeSpan(mark.path),
  }));
  const dismissals: Dismissal[] = [];
  const ofMarks: OfMark[] = [];
  const replies: Facts["replies"] = {};
  for (const { thread, comment, command } of commandsOn(page)) {
    if (command.verb !== "dismiss") continue;
    const { author: by, url } = comment;
    const access = await accessOf(by);
    // Before the review, nothing is known of a finding without a comment. It counts as the gravest kind.
    const unposted = command.ids.map((id): Target => ({ ids: [id], label: "" }));
    const chosen = canWrite(access) ? choose(command, thread, page, [...posted, ...unposted]) : accessRefusal(access);
    if (typeof chosen === "string") {
      replies[url] = { text: chosen };
      continue;
    }
    const objection = objectionTo(
      chosen.map(({ mark }) => mark ?? { category: "defect" }),
      by,
      rule,
    );
    const refusal = objection ?? askForReason(command.rest);
    if (refusal) replies[url] = { text: refusal };
    for (const {
      ids: [fingerprint = ""],
      mark,
    } of refusal ? [] : chosen) {
      dismissals.push({ fingerprint, ...kindOf(mark), by, reason: command.rest });
      if (mark) ofMarks.push({ mark, url, by, reason: command.rest });
    }
  }
  return {
    dismissals,
    vetted: (review: Review, own: Dismissal[]) =>
      withoutOverreach(withFollowed(review, underNewIds(review, page, ofMarks), rule), rule, own),
    /** For a review that has been vetted. */
    repliesAfter: (review: Review) => ({ ...outgrownReplies(underNewIds(review, page, ofMarks)), ...replies }),
  };
}

/** The dismissals whose comment now stands for an open finding with another id, which the review could not know. */
function underNewIds(review: Review, page: Page, ofMarks: OfMark[]): Renamed[] {
  return [...pairOnPage(review, page)].flatMap(([finding, mark]) =>
    finding.waiver || finding.fingerprint === mark.fingerprint
      ? []
      : ofMarks.filter((one) => one.mark === mark).map((one) => ({ ...one, finding })),
  );
}

function withFollowed(review: Review, renamed: Renamed[], rule: AuthorRule): Review {
  const covers = ({ finding, mark, by }: Renamed) =>
    mayFollow(mark, finding) && !isSecret(finding) && !objectionTo([finding], by, rule);
  const followed = uniqueBy(renamed.filter(covers), ({ finding }) => finding);
  if (!followed.length) return review;
  const waived = followed.map((one) => dismissedBy(one.finding, one));
  return amended(review, {
    findings: review.findings.filter((finding) => !followed.some((one) => one.finding === finding)),
    suppressed: [...review.suppressed, ...waived].sort(bySeverityThenPlace),
  });
}

const outgrownReplies = (renamed: Renamed[]): Facts["replies"] =>
  Object.fromEntries(
    renamed.map(({ url, finding }) => [
      url,
      { text: `That finding has changed, so this does not cover it. Its id is now ${codeSpan(finding.fingerprint)}.` },
    ]),
  );

/** A comment shows how grave its finding was. One that has since come to block the merge is no longer its author's to dismiss. */
function withoutOverreach(review: Review, rule: AuthorRule, own: Dismissal[]): Review {
  const back = review.suppressed.filter(
    (finding) =>
      finding.waiver?.kind === "dismissal" &&
      objectionTo([finding], finding.waiver.owner, rule) &&
      !dismissalFor(finding, own),
  );
  if (!back.length) return review;
  return amended(review, {
    findings: [...review.findings, ...back.map(({ waiver: _, ...finding }) => finding)].sort(bySeverityThenPlace),
    suppressed: review.suppressed.filter((finding) => !back.includes(finding)),
  });
}
