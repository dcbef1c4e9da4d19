import { join } from "node:path";
import { InputError, sha256, unique } from "../../util/index.js";
import type { PullRequest } from "../aacr/dataset.js";
import { fileName, loadAllJson, namesIn, saveJson } from "../files.js";
import type { Comment } from "../run/index.js";

export const ratings = ["serious", "good", "minor", "wrong"] as const;
export type Rating = (typeof ratings)[number];

export interface Judgement {
  rating: Rating;
  reason: string;
  /** The references that raise the same problem, wherever they are placed, counted from 0. */
  references: number[];
  /** Shared by comments that raise the same problem. */
  point: string;
  /** If it is serious: the points that the judge had before it. Only those could be found to be the same. */
  beside?: string[];
}

/** One judge's judgements, by `commentKey`. */
export interface Judged {
  judge: string;
  judgements: Map<string, Judgement>;
}

/** Covers all that the judge is shown and nothing that tells who wrote the comment. */
export const commentKey = (pull: PullRequest, { at, text, cites = [] }: Comment): string =>
  sha256([
    pull.sourceCommit,
    pull.targetCommit,
    pull.comments.map((reference) => reference.text),
    [at, ...cites].map((span) => span && [span.path, span.fromLine, span.toLine, span.side]),
    text,
  ]).slice(0, 24);

interface Sheet {
  judge: string;
  judgements: Record<string, Judgement>;
}

const judgesFolder = (run: string) => join(run, "judgements");
export const judgeFolder = (run: string, judge: string) => join(judgesFolder(run), fileName(judge));

export const saveJudgements = (run: string, id: string, { judge, judgements }: Judged): Promise<void> =>
  saveJson(join(judgeFolder(run, judge), `${id}.json`), { judge, judgements: Object.fromEntries(judgements) });

/** What the runs' folders hold from the named judge, or else from the only one that they know. */
export async function loadJudged(runs: string[], name?: string): Promise<Judged | undefined> {
  const sheets: Sheet[] = [];
  for (const folder of runs.map(judgesFolder)) {
    for (const judge of await namesIn(folder)) sheets.push(...(await loadAllJson<Sheet>(join(folder, judge))));
  }
  const judges = name ? [name] : unique(sheets.map(({ judge }) => judge));
  if (judges.length > 1)
    throw new InputError(`these runs met several judges (${judges.join(", ")}); name one with --judged-by`);
  const [judge] = judges;
  if (judge === undefined) return undefined;
  const entries = sheets.filter((sheet) => sheet.judge === judge).flatMap((sheet) => Object.entries(sheet.judgements));
  return { judge, judgements: new Map(entries) };
}
