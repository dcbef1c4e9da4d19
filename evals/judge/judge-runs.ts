import type { Model } from "../../agent/model/index.js";
import { checkModel } from "../../agent/review/index.js";
import { InputError, type Store, sha256, sortedBy } from "../../util/index.js";
import { openPull, type PullCase } from "../aacr/clones.js";
import { saveText } from "../files.js";
import { shuffled } from "../random.js";
import { runFiles } from "../run/folder.js";
import {
  caseFailure,
  inShard,
  type Run,
  readableTranscript,
  record,
  type WorkOptions,
  workThrough,
} from "../run/index.js";
import { askJudge, type Entry, judgePrompt } from "./ask.js";
import { commentKey, type Judgement, judgeFolder, loadJudged, saveJudgements } from "./judgements.js";

interface JudgeOptions extends WorkOptions {
  judge: Model;
  trustJudge?: boolean;
  store?: Store;
  seed: number;
}

export async function requireSoundJudge(judge: Model, store?: Store): Promise<void> {
  const { passed, detail } = await checkModel(judge, store);
  if (!passed) throw new InputError(`${judge.name} failed its first-use check, so it cannot judge: ${detail}`);
}

/**
 * Judges what no earlier run has paid for. The runs' comments on a pull request are pooled and shuffled, so the
 * judge cannot tell who wrote which. Resolves to whether every comment of the shard now has a judgement.
 */
export async function judgeRuns(runs: Run<PullCase>[], options: JudgeOptions): Promise<boolean> {
  const { judge, store, seed } = options;
  const { id, pinned } = await judge.info();
  const saved = await loadJudged(
    runs.map(({ folder }) => folder),
    judge.name,
  );
  const known = saved?.judgements ?? new Map<string, Judgement>();
  // A server's address is left out, so that several servers of one model count as one judge.
  const judgeId = sha256([judge.name, pinned && id, judgePrompt()]);
  const storedAs = (key: string) => ["judgement", sha256([judgeId, key])] as const;

  const entriesOf = (run: Run<PullCase>, pull: PullCase): Entry[] =>
    (run.results.get(pull.id)?.comments ?? []).map((comment) => ({ key: commentKey(pull, comment), comment }));
  const pooled = (pull: PullCase) => {
    const distinct = new Map(runs.flatMap((run) => entriesOf(run, pull)).map((entry) => [entry.key, entry]));
    const inOrder = sortedBy(distinct.values(), ({ key }) => key);
    return shuffled(inOrder, [seed, pull.id]);
  };
  const unjudged = (pull: PullCase) => pooled(pull).filter(({ key }) => !known.has(key));
  const save = async (pull: PullCase) => {
    for (const run of runs.filter(({ results }) => results.has(pull.id))) {
      const keys = new Set(entriesOf(run, pull).map(({ key }) => key));
      const judgements = new Map([...known].filter(([key]) => keys.has(key)));
      await saveJudgements(run.folder, pull.id, { judge: judge.name, judgements });
    }
  };

  const pulls = inShard(
    [...new Map(runs.flatMap(({ cases }) => cases).map((pull) => [pull.id, pull])).values()],
    options.shard,
  );
  for (const pull of pulls) {
    for (const { key } of unjudged(pull)) {
      const stored = await store?.get<Judgement>(...storedAs(key));
      if (stored) known.set(key, stored);
    }
    await save(pull);
  }
  const todo = pulls.filter((pull) => unjudged(pull).length);
  if (todo.length && !options.trustJudge) await requireSoundJudge(judge, store);

  async function judgePull(pull: PullCase) {
    const files = runFiles(judgeFolder(runs[0]?.folder as string, judge.name), pull.id);
    const { model, exchanges } = await record(judge, files.exchanges);
    await using change = await openPull(pull);
    try {
      for (let entries = unjudged(pull); entries.length; entries = unjudged(pull)) {
        const points = pooled(pull).flatMap(({ key, comment }) => {
          const point = known.get(key)?.point;
          return point ? [[point, { point, comment }] as const] : [];
        });
        const judged = [...new Map(points).values()];
        for (const [key, judgement] of await askJudge(model, { change, references: pull.comments, judged, entries })) {
          known.set(key, judgement);
          await store?.put(...storedAs(key), judgement);
        }
        await save(pull);
      }
    } finally {
      await saveText(files.transcript, readableTranscript(exchanges));
    }
  }

  await workThrough(todo, options, async (pull) => {
    const count = unjudged(pull).length;
    return judgePull(pull).then(
      () => `judged ${count}`,
      (error) => `not judged (${caseFailure(error)})`,
    );
  });
  return todo.every((pull) => !unjudged(pull).length);
}
