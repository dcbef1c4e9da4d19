import { codeSpan } from "../../agent/report/index.js";
import { amended, type Dismissal, type Review } from "../../agent/review/index.js";
import { dismissalFor } from "../../agent/review/waivers.js";
import { bySeverityThenPlace } from "../../policies/index.js";
import type { Facts } from "../facts.js";
import { canWrite, type Forge } from "../forges/index.js";
import type { Mark } from "../marker.js";
import { marksIn, type Page, pairOnPage } from "../page.js";
import { commandsOn } from "./commands.js";
import { type AuthorRule, type Dismissable, kindOf, objectionTo } from "./dismissals.js";
import { accessRefusal, refusalToDismiss } from "./respond.js";
import { choose, type Target } from "./targets.js";

/** A dismissal of a finding that has a comment. `url` is the command's. */
type OfMark = { mark: Mark; url: string };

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
    const kinds = chosen.map(({ mark }): Dismissable => mark ?? { category: "defect" });
    const refusal = refusalToDismiss(kinds, by, rule, command.rest);
    if (refusal) replies[url] = { text: refusal };
    for (const {
      ids: [fingerprint = ""],
      mark,
    } of refusal ? [] : chosen) {
      dismissals.push({ fingerprint, ...kindOf(mark), by, reason: command.rest });
      if (mark) ofMarks.push({ mark, url });
    }
  }
  return {
    dismissals,
    vetted: (review: Review, own: Dismissal[]) => withoutOverreach(review, rule, own),
    /** For a review that has been vetted. */
    repliesAfter: (review: Review) => ({ ...outgrownReplies(review, page, ofMarks), ...replies }),
  };
}

/**
 * For the dismissals whose comment now stands for an open finding with another id. They do not follow it, since
 * nothing remembers whether it is the same finding or one that stood beside it.
 */
function outgrownReplies(review: Review, page: Page, ofMarks: OfMark[]): Facts["replies"] {
  const replies: Facts["replies"] = {};
  for (const [{ waiver, fingerprint }, mark] of pairOnPage(review, page)) {
    if (waiver || fingerprint === mark.fingerprint) continue;
    const text = `That finding has changed, so this does not cover it. Its id is now ${codeSpan(fingerprint)}.`;
    for (const { url } of ofMarks.filter((one) => one.mark === mark)) replies[url] = { text };
  }
  return replies;
}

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
