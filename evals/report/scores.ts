import { unique } from "../../util/index.js";
import { ratings } from "../judge/index.js";
import { type MetricName, metricList, type Score, type Scores } from "../score/index.js";
import { figure, gapNotes, type Summary, type Table, tokenNote } from "./summary.js";

export const scoreName = ({ name, unconfirmed }: Score): string =>
  unconfirmed ? `${name} (unconfirmed claims)` : name;

export function scoresSummary(all: Scores): Summary {
  const isHistory = all.suite === "history";
  const title = `${isHistory ? "Bugs from history" : "AACR-Bench"}${all.difference ? ": two runs compared" : ""}`;
  const main = mainTable(all, isHistory);
  return { title, tables: [main, ...(isHistory ? [] : splitTables(all.scores))], notes: notesOn(all) };
}

/** A change from history has one known bug and many unknown ones, so matching says nothing of precision. */
const byMatching: MetricName[] = ["precision", "recall", "f1", "noiseRate", "categoryAccuracy", "linePrecision"];

const historyMetrics = metricList
  .filter(([name]) => !byMatching.includes(name))
  .map(([name, metric]) => {
    const label = name === "named" ? "Bugs caught" : metric.label.replace("pull request", "change");
    return [name, { ...metric, label }] as const;
  });

function mainTable({ scores, difference }: Scores, isHistory: boolean): Table {
  const row = (label: string, cell: (score: Score) => string | number | undefined, change = "") => [
    label,
    ...scores.map((score) => String(cell(score) ?? "-")),
    ...(difference ? [change] : []),
  ];
  const rows = [
    row("System", ({ system }) => system),
    row("Model", ({ model }) => model),
    row(isHistory ? "Changes" : "Pull requests", ({ counts }) => counts.pullRequests),
    row("Incomplete reviews", ({ gaps, pulls, unconfirmed }) =>
      unconfirmed ? undefined : pulls.filter(({ pull }) => gaps.some(({ id }) => id === pull.id)).length,
    ),
    row(isHistory ? "Known bugs" : "References", ({ counts }) => counts.references),
    row("Comments", ({ counts }) => counts.comments),
    row("Matches", ({ judged }) => (isHistory ? undefined : judged?.matches)),
    row(`Rated ${ratings.join(" / ")}`, ({ judged }) => judged && ratings.map((rating) => judged[rating]).join(" / ")),
    row("Serious faults, of all that these runs found", ({ seriousShare }) => figure(seriousShare)),
    ...(isHistory ? historyMetrics : metricList).map(([name, { label, unit }]) =>
      row(label, ({ figures }) => figure(figures[name], unit), figure(difference?.[name], unit, true)),
    ),
  ];
  return {
    head: row("", scoreName, "Second less first"),
    rows: rows.filter((cells) => cells.slice(1, scores.length + 1).some((cell) => cell !== "-")),
  };
}

function splitTables(scores: Score[]): Table[] {
  const judged = scores.filter((score) => score.judged);
  if (!judged.length) return [];
  return (["recall", "precision"] as const).map((measure) => {
    const base = measure === "recall" ? "references" : "comments";
    const labelOf = ({ by, group }: Score["splits"][number]) => `${by}: ${group}`;
    const labels = new Set(judged.flatMap(({ splits }) => splits.filter((split) => split[base]).map(labelOf)));
    const cell = ({ splits }: Score, label: string) => {
      const split = splits.find((one) => labelOf(one) === label);
      return split?.[base] ? `${figure(split[measure])} of ${split[base]}` : "-";
    };
    return {
      head: [measure === "recall" ? "Recall by" : "Precision by", ...judged.map(scoreName)],
      rows: [...labels].sort().map((label) => [label, ...judged.map((score) => cell(score, label))]),
    };
  });
}

function notesOn({ judge, scores, difference }: Scores): string[] {
  const notes = [
    `Brackets hold 95% ${difference ? "paired " : ""}bootstrap intervals over pull requests, where there is a spread to resample.`,
    judge
      ? `Matches and ratings are model-labelled, by ${judge}. A problem raised twice is counted once among the ratings.`
      : "No judge was given, so there is no precision, recall, F1 or rating. Line precision is easy to game and is no measure of quality.",
  ];
  if (new Set(scores.map(({ pulls }) => pulls.map(({ pull }) => pull.id).join())).size > 1) {
    notes.push(
      "The runs cover different pull requests; `proofmark eval compare` takes only those that two runs share.",
    );
  }
  if (scores.some(({ judgedApart }) => judgedApart)) {
    notes.push(
      "The runs are not known to have been judged together, so a fault that several found may count twice, which lowers their shares of the serious faults. Judge them together, under a new name for the judge.",
    );
  }
  for (const score of scores) {
    const { name, model, counts, tokenSource } = score;
    if (tokenSource) notes.push(tokenNote(tokenSource));
    if (judge && model?.toLowerCase() === judge.toLowerCase()) {
      notes.push(`The judge is also the model behind ${name}, and may favour its own comments.`);
    }
    if (judge && counts.unjudged) {
      notes.push(
        `${scoreName(score)}: ${counts.unjudged} of ${counts.comments} comments are not judged yet, so figures that need a judge are left out.`,
      );
    }
    if (score.unconfirmed)
      notes.push(`${name}: the model failed its first-use check, so its own claims are scored apart.`);
    notes.push(...gapNotes(name, score.gaps));
  }
  return unique(notes);
}
