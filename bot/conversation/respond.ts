import { z } from "zod";
import { bullets, codeBlock, codeSpan, paragraphs, placeOf } from "../../agent/report/index.js";
import { deviationOf, deviationsPath, type Finding, hasFix } from "../../policies/index.js";
import { matchesGlob } from "../../util/glob.js";
import { dayMs, dayOf, sha256 } from "../../util/index.js";
import { type Facts, type KeptReview, noDrafts, whyNoPush } from "../facts.js";
import type { Access, Thread } from "../forges/index.js";
import { pairOnPage } from "../page.js";
import { shortReason, shortTitle } from "../publish/comment.js";
import type { Command, Utterance } from "./commands.js";
import {
  type AuthorRule,
  type Dismissable,
  type Dismissed,
  dismissable,
  dismissalsOf,
  dismissedAs,
  isProtected,
  isSecret,
  objectionTo,
  yieldsToNotes,
} from "./dismissals.js";
import type { Note } from "./notes.js";
import { choose, inThreads } from "./targets.js";

export interface Situation extends Pick<Facts, "pull" | "page" | "settings"> {
  /** The latest one, which may be of an earlier commit. */
  review?: KeptReview;
  dismissals: Dismissed[];
  notes: Note[];
  rule: AuthorRule;
  /** The speaker's. */
  access: Access;
}

/** What a command comes to. */
export interface Response {
  /** Inert Markdown. */
  reply: string;
  changes?: {
    add?: Dismissed[];
    remove?: Dismissed[];
    remember?: Note;
    forget?: Note;
    paused?: boolean;
    reviewAgain?: boolean;
  };
}

const help = (pushFixes: boolean) =>
  paragraphs(
    "Mention `@proofmark` with a question, or with one of these. Outside a finding's thread, put its id after the verb.",
    bullets([
      "`review`, `pause`, `resume`",
      "`dismiss REASON`; `dismissals` lists them, and `undo ID` takes one back",
      "`remember`, or `remember for GLOB`, keeps a dismissal's reason as a note; `notes` lists them, and `forget ID` removes one",
      "`extend until YYYY-MM-DD`, for maintainers, extends a dismissal to lookalikes in this repository",
      ...(pushFixes ? ["`fix` pushes a checked fix to this branch"] : []),
    ]),
  );

export const accessRefusal = (access: Access): string =>
  access === "unknown"
    ? "The forge will not tell me whether you have write access. My user needs admin rights here."
    : "I take commands and questions only from people with write access.";

/** Why someone's command cannot dismiss these findings, if so. */
export const refusalToDismiss = (findings: Dismissable[], by: string, rule: AuthorRule, reason: string) =>
  objectionTo(findings, by, rule) ?? askForReason(reason);

const askForReason = (reason: string): string | undefined =>
  /[\p{L}\d]/u.test(reason) ? undefined : "Please say why: `@proofmark dismiss REASON`.";

const longestExtensionDays = 365;
const mostListed = 50;

/** For every command but a question. The speaker has write access. A list names the fixes to push. */
export function respond(
  said: Utterance,
  command: Exclude<Command, { verb: "ask" }>,
  now: Situation,
): Response | Finding[] {
  switch (command.verb) {
    case "unclear":
      return {
        reply: `I did nothing. If you meant \`@proofmark ${command.meant}\`, start a new comment with that, and ask no question in it.`,
      };
    case "help":
      return { reply: help(!whyNoPush(now)) };
    case "review":
      if (now.pull.draft) return { reply: `${noDrafts} Mark it as ready, and I will start.` };
      return { reply: "Reviewing again.", changes: { reviewAgain: true, paused: false } };
    case "pause":
      return { reply: "Paused. `@proofmark resume` starts reviews again.", changes: { paused: true } };
    case "resume":
      return { reply: "Resumed.", changes: { paused: false } };
    case "dismissals":
      return { reply: listed(now.dismissals.slice(0, mostListed)) || "No dismissals are in force here." };
    case "notes":
      return { reply: bullets(now.notes.slice(0, mostListed).map(noteLine)) || "This repository has no notes." };
    case "undo":
      return undo(command.ids, now);
    case "forget": {
      const forget = now.notes.find(({ id }) => id === command.ids.join());
      if (!forget) return { reply: "Give the id of one note. `@proofmark notes` lists them." };
      return { reply: `Forgotten: ${noteLine(forget)}`, changes: { forget } };
    }
    default: {
      const { review } = now;
      if (!review) return { reply: "There is no review yet, so I did nothing." };
      const chosen = choose(command, said.thread, now.page, targetsIn(now));
      if (typeof chosen === "string") return { reply: chosen };
      const act = { dismiss, extend, remember, fix }[command.verb];
      return act(
        chosen.map(({ finding }) => finding),
        command.rest,
        { ...now, review },
        said,
      );
    }
  }
}

function targetsIn({ review, page }: Situation) {
  if (!review) return [];
  const marks = pairOnPage(review, page);
  return dismissable(review).map((finding) => {
    const mark = marks.get(finding);
    const label = `${shortTitle(finding)}, ${codeSpan(placeOf(finding))}${finding.waiver ? " (dismissed)" : ""}`;
    return { finding, mark, label, ids: [finding.fingerprint, ...(mark ? [mark.fingerprint] : [])] };
  });
}

/** The finding that a thread is about, or the first of several. */
export function findingIn(thread: Thread, now: Situation): Finding | undefined {
  return inThreads(targetsIn(now), now.page, (other) => other === thread)[0]?.finding;
}

type Act = (
  meant: Finding[],
  rest: string,
  now: Situation & { review: KeptReview },
  said: Utterance,
) => Response | Finding[];

const idFor = ({ comment }: Utterance, { fingerprint }: Finding) => sha256([comment.url, fingerprint]).slice(0, 16);

/** The request's own dismissals of these findings. */
function earlierOf(meant: Finding[], { review, dismissals }: Situation): (Dismissed | undefined)[] {
  const pairs = review && dismissalsOf(review, dismissals);
  return meant.map((finding) => pairs?.get(finding));
}

const dismiss: Act = (meant, reason, now, said) => {
  const by = said.comment.author;
  const objection = refusalToDismiss(meant, by, now.rule, reason);
  if (objection) return { reply: objection };
  // A reviewer's dismissal takes the place of the author's, which the merge gate does not accept. No other is replaced.
  const remove = earlierOf(meant, now).flatMap((earlier) => earlier ?? []);
  const standing = remove.filter((earlier) => earlier.by !== now.pull.author || by === earlier.by);
  if (standing.length) return { reply: paragraphs("That is dismissed already, so I did nothing:", listed(standing)) };

  const add = meant.map((finding) => dismissedAs(finding, now.review, { id: idFor(said, finding), by, reason }));
  const deviations = meant.filter(isProtected).map((finding) => deviationOf(finding, reason, by));
  const reply = paragraphs(
    "Dismissed for this request:",
    listed(add),
    deviations.length && `To waive this one finding for good, add this to ${codeSpan(deviationsPath)}:`,
    deviations.length && codeBlock(JSON.stringify({ deviations }, null, 2), "json"),
    by !== now.pull.author &&
      meant.length === 1 &&
      meant.every(yieldsToNotes) &&
      `If that reason will hold for later changes, \`@proofmark remember ${meant[0]?.fingerprint}\` keeps it.`,
  );
  return { reply, changes: { add, remove } };
};

const extend: Act = (meant, rest, now, said) => {
  const by = said.comment.author;
  if (now.access !== "maintain") return { reply: "Only a maintainer can extend a dismissal." };
  const objection = objectionTo(meant, by, now.rule);
  if (objection) return { reply: objection };
  if (meant.some(isSecret)) return { reply: "Secrets are masked, so all look alike. Use a deviation for this one." };
  const until = rest.replace(/^until\s+|\.$/gi, "");
  const latest = dayOf(Date.now() + longestExtensionDays * dayMs);
  if (!z.iso.date().safeParse(until).success || until < dayOf() || until > latest) {
    return { reply: `Give its last day, a year away at most: \`@proofmark extend until ${latest}\`.` };
  }
  const earlier = earlierOf(meant, now);
  if (earlier.includes(undefined)) return { reply: "Dismiss it first, with a reason." };
  const add = meant.map((finding, index) =>
    dismissedAs(finding, now.review, { id: idFor(said, finding), by, reason: earlier[index]?.reason ?? "", until }),
  );
  return { reply: paragraphs("Extended to lookalikes in this repository:", listed(add)), changes: { add } };
};

const remember: Act = ([finding, ...more], rest, now, said) => {
  if (!finding || more.length) return { reply: "A note is made from one finding." };
  if (!yieldsToNotes(finding)) {
    return { reply: "A note never waives a proven or security finding. Those need a deviation or a rule's setting." };
  }
  const [earlier] = earlierOf([finding], now);
  if (!earlier || [earlier.by, said.comment.author].includes(now.pull.author)) {
    return { reply: "Only a reviewer can make a note, from a reviewer's dismissal." };
  }
  const paths = rest ? /^for\s+`?([^\s`]+)`?$/i.exec(rest)?.[1] : finding.path;
  if (!paths || !matchesGlob(finding.path, [paths])) {
    return {
      reply: `Say \`@proofmark remember\` alone, or add \`for GLOB\` with one that covers ${codeSpan(finding.path)}.`,
    };
  }
  const { author: by, url } = said.comment;
  const { title: about, category, severity } = finding;
  const note = { id: idFor(said, finding), text: earlier.reason, about, category, severity, by, paths, url };
  return { reply: `Noted for this repository: ${noteLine(note)}`, changes: { remember: note } };
};

const fix: Act = (meant, rest, { settings, pull, review }) => {
  const refusal = [
    whyNoPush({ settings, pull }),
    rest && "I push only the checked fix of the latest review. For that, say `@proofmark fix` alone, or with ids.",
    review.provenance.head !== pull.head && "The latest commit has not been reviewed yet. Ask again once it has.",
    !meant.every(hasFix) && "I have no checked fix for that.",
  ].find(Boolean);
  return refusal ? { reply: refusal } : meant;
};

function undo(ids: string[], { dismissals, access }: Situation): Response {
  const remove = dismissals.filter(({ id }) => ids.includes(id));
  if (!remove.length || remove.length < ids.length) {
    return { reply: "No dismissal has that id. `@proofmark dismissals` lists them." };
  }
  if (remove.some(({ until }) => until) && access !== "maintain")
    return { reply: "Only a maintainer can undo that one." };
  return { reply: paragraphs("Undone:", listed(remove)), changes: { remove } };
}

const listed = (dismissals: Dismissed[]) =>
  bullets(
    dismissals.map(({ id, title, mark, by, reason, until }) => {
      const what = `${shortTitle({ title })} in ${codeSpan(mark.path)}${until ? `, and lookalikes until ${until}` : ""}`;
      return `${what}. ${codeSpan(by)}: ${shortReason(reason)} (dismissal ${codeSpan(id)})`;
    }),
  );

const noteLine = ({ id, paths, by, text }: Note) =>
  `in ${codeSpan(paths)}, from ${codeSpan(by)}: ${shortReason(text)} (note ${codeSpan(id)})`;
