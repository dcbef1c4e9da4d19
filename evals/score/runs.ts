import { basename, resolve } from "node:path";
import { InputError, sum, unique } from "../../util/index.js";
import type { PullCase } from "../aacr/clones.js";
import { type Judged, type Rating, ratings } from "../judge/index.js";
import { commentsIn, type Run, type Tokenizer, wasReviewed } from "../run/index.js";
import { costsOf, type Gap, gapsOf } from "./cost.js";
import { type Estimate, pairedDifference, ratio } from "./estimate.js";
import {
  distinct,
  type MetricName,
  matched,
  metricList,
  type ScoredComment,
  type ScoredPull,
  scorePull,
} from "./pull.js";
import { type Split, splitsOf } from "./splits.js";

type Figures = Partial<Record<MetricName, Estimate>>;

export interface Score {
  /** The run's folder name. */
  name: string;
  system: string;
  model?: string;
  /** Set on the score of claims by a model that failed its first-use check. */
  unconfirmed: boolean;
  counts: { pullRequests: number; references: number; comments: number; unjudged: number };
  /** Present when every comment has a judgement. A problem raised twice counts once. */
  judged?: Record<Rating | "matches", number>;
  figures: Figures;
  /** Its share of the serious faults that all the runs scored with it found between them. */
  seriousShare?: Estimate;
  /** Some of those faults are not known to have been weighed against each other, so one may count twice. */
  judgedApart?: boolean;
  splits: Split[];
  gaps: Gap[];
  tokenSource?: string;
  pulls: ScoredPull<PullCase>[];
}

export interface Scores {
  suite?: Run<PullCase>["suite"];
  judge?: string;
  scores: Score[];
  /** The second run less the first, on the pull requests that both have. */
  difference?: Figures;
}

interface ScoreOptions {
  judged?: Judged;
  tokenizer?: Tokenizer;
}

/** Each run on all that it reviewed, or on the given cases. */
export async function scoreRuns(runs: Run<PullCase>[], options: ScoreOptions, cases?: PullCase[]): Promise<Scores> {
  const scores: Score[] = [];
  for (const run of runs) scores.push(...(await scoreRun(run, options, cases)));
  return { suite: runs[0]?.suite, judge: options.judged?.judge, scores: withSeriousShares(scores) };
}

function withSeriousShares(scores: Score[]): Score[] {
  const rivals = scores.filter(({ judged, unconfirmed }) => judged && !unconfirmed);
  if (rivals.length < 2) return scores;
  const pooled = (id: string) =>
    rivals.flatMap(({ pulls }) => pulls.find(({ pull }) => pull.id === id)?.comments ?? []);
  const shareOf = ({ pulls }: Score) =>
    ratio(pulls.map((s) => [distinct(s, "serious"), distinct({ ...s, comments: pooled(s.pull.id) }, "serious")]));
  const judgedApart = rivals.some(({ pulls }) => pulls.some(({ pull }) => !judgedTogether(pooled(pull.id))));
  return scores.map((score) =>
    rivals.includes(score) ? { ...score, seriousShare: shareOf(score), judgedApart } : score,
  );
}

function judgedTogether(comments: ScoredComment[]): boolean {
  const serious = comments.flatMap(({ judgement }) => (judgement?.rating === "serious" ? judgement : []));
  const saw = (one: string, other: string) =>
    serious.some(({ point, beside }) => point === one && beside?.includes(other));
  const points = unique(serious.map(({ point }) => point));
  return points.every((a, index) => points.slice(0, index).every((b) => saw(a, b) || saw(b, a)));
}

/** An incomplete review keeps its references as misses. */
async function scoreRun(
  run: Run<PullCase>,
  { judged, tokenizer }: ScoreOptions,
  cases = run.cases.filter(({ id }) => wasReviewed(run, id)),
): Promise<Score[]> {
  const { costs, tokenSource } = await costsOf(run, tokenizer);
  const scoreOf = (unconfirmed: boolean): Score => {
    const pulls = cases.map((pull) => {
      const comments = commentsIn(run, pull.id, unconfirmed);
      return { ...scorePull(pull, comments, judged?.judgements), ...costs.get(pull.id) };
    });
    const total = (count: (scored: ScoredPull) => number) => sum(pulls.map(count));
    const unjudged = total(({ comments }) => comments.filter(({ judgement }) => !judgement).length);
    const isJudged = !!judged && unjudged === 0;
    const available = metricList.filter(([, { needsJudge }]) => isJudged || !needsJudge);
    const rated = Object.fromEntries(ratings.map((rating) => [rating, total((s) => distinct(s, rating))]));
    return {
      name: basename(resolve(run.folder)),
      system: run.system,
      model: run.model,
      unconfirmed,
      counts: {
        pullRequests: pulls.length,
        references: total(({ pull }) => pull.comments.length),
        comments: total(({ comments }) => comments.length),
        unjudged,
      },
      judged: isJudged ? { matches: total((s) => matched(s).length), ...(rated as Record<Rating, number>) } : undefined,
      figures: Object.fromEntries(available.map(([name, { share }]) => [name, ratio(pulls.map(share))])),
      splits: splitsOf(pulls, isJudged),
      gaps: unconfirmed ? [] : gapsOf(run),
      tokenSource,
      pulls,
    };
  };
  const claims = scoreOf(true);
  return claims.counts.comments ? [scoreOf(false), claims] : [scoreOf(false)];
}

export async function compareRuns(first: Run<PullCase>, second: Run<PullCase>, options: ScoreOptions): Promise<Scores> {
  const common = first.cases.filter(({ id }) => wasReviewed(first, id) && wasReviewed(second, id));
  if (!common.length) throw new InputError("the two runs have no reviewed pull request in common");
  const both = await scoreRuns([first, second], options, common);
  const [a, b] = both.scores.filter(({ unconfirmed }) => !unconfirmed) as [Score, Score];
  const differences = metricList
    .filter(([name]) => a.figures[name] && b.figures[name])
    .map(([name, { share }]) => [name, pairedDifference(a.pulls.map(share), b.pulls.map(share))]);
  return { ...both, difference: Object.fromEntries(differences) };
}
