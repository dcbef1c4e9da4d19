import { atLeast, type Span } from "../../policies/index.js";
import { endsInPath, sum, unique } from "../../util/index.js";
import { figure, gapNotes, type Summary, tokenNote, wilsonNote } from "../report/index.js";
import {
  type Comment,
  commentsIn,
  describeRun,
  type Result,
  type Run,
  type Tokenizer,
  wasReviewed,
} from "../run/index.js";
import { type Cost, costsOf, type Gap, gapsOf, proportion, samePlace } from "../score/index.js";
import { type BreakageCase, isBundled, isHarmless, kinds } from "./types.js";

interface CaseScore extends Cost, Pick<BreakageCase, "id" | "kind" | "variant" | "source" | "language"> {
  status: Result["status"];
  /** A faulty case: the fault was found. A harmless one: there was a false alarm. */
  hit: boolean;
  /** An alarm at the changed lines, whether or not it names a caller. */
  warned: boolean;
  brokenFiles: number;
  brokenFilesNamed: number;
  comments: number;
}

interface BreakageScores {
  run: string;
  cases: CaseScore[];
  /** The same for the claims of a model that failed its first-use check. */
  unconfirmed: CaseScore[];
  gaps: Gap[];
  tokenSource?: string;
}

/** How many lines a comment may be longer than its target. One on everything would otherwise find every fault. */
const slack = 20;
const lengthOf = ({ fromLine, toLine }: Span) => toLine - fromLine;

const isOn = (at: Span | undefined, targets: Span[]) =>
  !!at && targets.some((target) => samePlace(at, target) && lengthOf(at) - lengthOf(target) < slack);

const pointsTo = ({ at, cites = [] }: Comment, targets: Span[]) => [at, ...cites].some((span) => isOn(span, targets));

const isAlarm = ({ category, severity }: Comment) =>
  category !== "maintainability" && atLeast(severity ?? "medium", "medium");

export function scoreCase(item: BreakageCase, comments: Comment[]) {
  const alarms = comments.filter(isAlarm);
  const names = (comment: Comment, path: string) => {
    const uses = item.broken.filter((span) => span.path === path);
    return pointsTo(comment, uses) || (isOn(comment.at, item.sites) && mentions(comment, path));
  };
  const brokenFiles = unique(item.broken.map(({ path }) => path));
  const named = brokenFiles.filter((path) => alarms.some((alarm) => names(alarm, path)));
  const warned = alarms.some((alarm) => isOn(alarm.at, item.sites));
  // A real commit may hold faults of its own, so only the planted place counts.
  const isLocal = /^(local|omission|reference$)/.test(item.kind);
  const planted = alarms.some((alarm) => pointsTo(alarm, item.sites));
  const hit = isLocal ? planted : isHarmless(item.kind) ? alarms.length > 0 : named.length > 0;
  return { hit, warned, brokenFiles: brokenFiles.length, brokenFilesNamed: named.length, comments: comments.length };
}

/** A plain prompt's comments cannot cite. A name that fits the comment's own file too says nothing. */
function mentions({ text, at }: Comment, path: string): boolean {
  const names = text.split(/[^\w./-]+/).map((word) => word.replace(/^\.*\/(?:\.+\/)*|\.$/g, ""));
  return names.some((name) => endsInPath(path, name) && !endsInPath(at?.path ?? "", name));
}

export async function scoreBreakage(run: Run<BreakageCase>, tokenizer?: Tokenizer): Promise<BreakageScores> {
  const { costs, tokenSource } = await costsOf(run, tokenizer);
  const scored = (unconfirmed: boolean) =>
    run.cases.flatMap((item): CaseScore[] => {
      const result = run.results.get(item.id);
      if (!result || !wasReviewed(run, item.id)) return [];
      const { id, kind, variant, source, language } = item;
      const comments = commentsIn(run, id, unconfirmed);
      return [
        { id, kind, variant, source, language, status: result.status, ...scoreCase(item, comments), ...costs.get(id) },
      ];
    });
  const claims = scored(true);
  const unconfirmed = claims.some(({ comments }) => comments) ? claims : [];
  return { run: describeRun(run), cases: scored(false), unconfirmed, gaps: gapsOf(run), tokenSource };
}

function row(label: string, all: CaseScore[]): string[] {
  // Silence counts as clean only when the review was complete.
  const cases = all.filter(({ kind, status, hit }) => !isHarmless(kind) || status === "complete" || hit);
  const total = (count: (score: CaseScore) => number | boolean) => sum(cases.map((score) => Number(count(score))));
  const mean = (measure: "comments" | "tokens" | "seconds", digits: number) => {
    const known = cases.flatMap((score) => score[measure] ?? []);
    return known.length ? (sum(known) / known.length).toFixed(digits) : "-";
  };
  const hits = total(({ hit }) => hit);
  const files = total(({ brokenFiles }) => brokenFiles);
  return [
    label,
    `${hits} of ${cases.length}`,
    figure(proportion(hits, cases.length)),
    files ? `${total(({ brokenFilesNamed }) => brokenFilesNamed)} of ${files}` : "-",
    all[0]?.kind === "replay" ? "-" : `${total(({ warned }) => warned)}`,
    mean("comments", 2),
    mean("tokens", 0),
    mean("seconds", 2),
  ];
}

export function breakageSummary({ run, cases, unconfirmed, gaps, tokenSource }: BreakageScores): Summary {
  const outcome = (kind: BreakageCase["kind"]) => `${kind}: ${isHarmless(kind) ? "false alarms" : "found"}`;
  const table = (title: string, scores: CaseScore[], groupOf: (score: CaseScore) => string) => ({
    head: [title, "Cases", "Share", "Broken files named", "Alarm at the change", "Comments", "Tokens", "Seconds"],
    rows: kinds.flatMap((kind) => {
      const own = scores.filter((score) => score.kind === kind);
      return unique(own.map(groupOf))
        .sort()
        .map((group) => {
          const members = own.filter((score) => groupOf(score) === group);
          return row(`${outcome(kind)}${group && `, ${group}`}`, members);
        });
    }),
  });
  const generated = cases.filter(({ kind }) => kind !== "replay");
  const split = cases.filter(({ kind }) => !isBundled(kind));
  const tables = [
    table("Kind", cases, () => ""),
    table("Unconfirmed claims", unconfirmed, () => ""),
    table("By variant", generated, ({ variant }) => variant),
    table("By repository", split, ({ source }) => source),
  ];
  return {
    title: `Generated cases: ${run}`,
    tables: tables.filter(({ rows }) => rows.length),
    notes: [
      `${wilsonNote} Comments, tokens and seconds are means per case.`,
      "An alarm is a comment of medium severity or above that is not about maintainability. Only the places that it points to are scored, not what it says of them.",
      ...(generated.length < cases.length
        ? ["Merged commits can hold real faults, so their alarms are an upper bound on false ones."]
        : []),
      ...(split.length < cases.length ? ["The meaning cases were written by a model."] : []),
      ...(tokenSource ? [tokenNote(tokenSource)] : []),
      ...gapNotes("Run", gaps),
    ],
  };
}

/** What was generated, for a command that reviews nothing. */
export function casesSummary(cases: BreakageCase[]): Summary {
  const sourceOf = ({ kind, oracle, source }: BreakageCase) => (isBundled(kind) ? oracle : source);
  const rows = unique(cases.map(sourceOf)).map((source) => [
    source,
    ...kinds.map((kind) => `${cases.filter((item) => sourceOf(item) === source && item.kind === kind).length}`),
  ]);
  return {
    title: "Generated cases",
    tables: [{ head: ["Source", ...kinds], rows }],
    notes: ["Add --out DIR to review them."],
  };
}
