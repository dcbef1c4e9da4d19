import { type Command, Option } from "commander";
import {
  addDatasetOptions,
  addJudgeOptions,
  addSystemOptions,
  addWorkOptions,
  type DatasetFlags,
  type JudgeFlags,
  type SystemFlags,
  type WorkFlags,
} from "./shared/options.js";

interface Flags extends DatasetFlags, SystemFlags, JudgeFlags, WorkFlags {
  out: string;
  comments?: string;
  export?: string;
}

export function register(parent: Command): void {
  const command = parent
    .command("aacr")
    .description("review the pull requests of AACR-Bench and score the comments")
    .requiredOption("--out <dir>", "the run's folder; the same command resumes it")
    .addOption(
      new Option("--comments <path>", "score another tool's comments").conflicts(["system", "model", "modelUrl"]),
    )
    .option("--export <dir>", "write the comments in AACR-Bench's own format");
  for (const add of [addDatasetOptions, addSystemOptions, addJudgeOptions, addWorkOptions]) add(command);

  command.action(async (flags: Flags) => {
    const evals = await import("../../evals/index.js");
    const { sessionFor } = await import("../environment.js");
    const { judgeAndShow, log, noteDone, pullsFor, systemFor, tokenizerFor } = await import("./shared/actions.js");

    const tokenizer = tokenizerFor(flags);
    await tokenizer;
    const pulls = evals.select(await pullsFor(flags, "positive"), flags);
    const session = await sessionFor(flags.comments ? { model: false } : flags);
    try {
      const system = flags.comments ? await evals.importedComments(flags.comments, pulls) : systemFor(flags, session);
      const { shard, concurrency, out: folder } = flags;
      noteDone(
        await evals.fillRun("aacr", pulls, evals.openPull, { ...session, folder, system, shard, concurrency, log }),
      );
    } finally {
      await session.close();
    }
    if (flags.export) await evals.exportComments(await evals.loadRun(flags.out), flags.export);
    await judgeAndShow([flags.out], flags, { tokenizer });
  });
}
