import { type Command, InvalidArgumentError, Option } from "commander";
import { type ContextLevel, contextLevels, defaultContext, type Stage } from "../../../agent/review/types.js";
import type { Selection } from "../../../evals/aacr/dataset.js";
import type { Shard } from "../../../evals/index.js";
import { addModelOptions, choice, formatOption, type ModelFlags, positiveInteger } from "../../options.js";

export function list(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];
}

function shard(text: string): Shard {
  const [index = 0, count = 0] = /^\d+\/\d+$/.test(text) ? text.split("/").map(Number) : [];
  if (index < 1 || index > count) throw new InvalidArgumentError("It must be I/N, with I from 1 to N.");
  return { index, count };
}

export interface WorkFlags {
  shard?: Shard;
  concurrency: number;
  seed: number;
  format: "text" | "json";
  html?: string;
}

export const addConcurrencyAndSeed = (command: Command): Command =>
  command
    .option("--concurrency <n>", "how many cases to work on at once", positiveInteger, 1)
    .option("--seed <n>", "the seed of every random choice", positiveInteger, 1);

export const addWorkOptions = (command: Command): Command =>
  addConcurrencyAndSeed(command)
    .option("--shard <i/n>", "do only this share of the work, so that several processes can split it", shard)
    .addOption(formatOption())
    .option("--html <file>", "also write the result as one page");

export const outOption = (): Option =>
  new Option("--out <dir>", "the run's folder; the same command resumes it").makeOptionMandatory();

export interface DatasetFlags extends Selection {
  dataset?: string;
  repos?: string;
}

export const addDatasetOptions = (command: Command): Command =>
  command
    .option("--dataset <path>", "a folder, file or URL in AACR-Bench's format (default: download the public one)")
    .option("--repos <dir>", "existing clones, as OWNER/NAME, OWNER+NAME or NAME (default: fetch them)")
    .option("--language <list>", "only pull requests in these languages", list)
    .option("--repository <list>", "only these repositories, as NAME or OWNER/NAME", list)
    .option("--pulls <list>", "only these pull requests, as NAME#NUMBER or by address", list);

const systems = ["proofmark", "one-prompt", "per-hunk"] as const;

export interface SystemFlags extends ModelFlags, Record<Stage, boolean> {
  system: (typeof systems)[number];
  context?: ContextLevel;
  build?: boolean;
  run?: boolean;
}

export const addSystemOptions = (command: Command): Command =>
  addModelOptions(command)
    .addOption(choice("--system <name>", "who reviews", systems).default("proofmark"))
    .addOption(choice("--context <level>", `how far Proofmark may look (default: ${defaultContext})`, contextLevels))
    .option("--no-filter", "leave out the precision filter")
    .option("--no-analyzers", "leave out rules and analyzers")
    .option("--no-fixes", "leave out suggested patches")
    .option("--build", "build each change and collect compiler diagnostics")
    .option("--run", "run each change in the sandbox");

export const commentsOption = (): Option =>
  new Option("--comments <path>", "score another tool's comments").conflicts(["system", "model", "modelUrl"]);

export interface TokenFlags {
  tokenizer?: string;
}

export const addTokenOptions = (command: Command): Command =>
  command.option("--tokenizer <file>", "count tokens with the vocabulary of this GGUF file");

export interface JudgeFlags extends TokenFlags {
  judgeModel?: string;
  judgeUrl?: string;
  trustJudge?: boolean;
  judgedBy?: string;
  timeout?: number;
}

export const addJudgeOptions = (command: Command): Command =>
  addTokenOptions(command)
    .option("--judge-model <name>", "the model that judges, named as for --model")
    .option("--judge-url <url>", "the judge's server")
    .option("--trust-judge", "skip the judge's first-use check")
    .option("--judged-by <name>", "ask no judge, and use what this one has already judged");
