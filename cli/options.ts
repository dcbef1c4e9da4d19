import { type Command, InvalidArgumentError, Option } from "commander";
import type { ChangeSource } from "../mcp-servers/repo/index.js";
import { flagDefaults } from "../policies/defaults.js";

export interface ModelFlags {
  /** False after `--no-model`. */
  model?: string | false;
  modelUrl?: string;
  trustModel?: boolean;
  timeout?: number;
}

export function addModelOptions(command: Command): Command {
  return command
    .option("--model <name>", "a Qwen by name, FILE.gguf, hf:USER/REPO/FILE.gguf, or the server's model name")
    .option("--model-url <url>", "use a model server in place of the embedded engine")
    .option("--no-model", "run only what needs no model")
    .option("--trust-model", "skip the model's first-use check")
    .addOption(timeoutOption("the longest one model request may take"));
}

export const timeoutOption = (description: string): Option =>
  new Option("--timeout <seconds>", `${description} (default: ${flagDefaults.timeoutSeconds})`).argParser(
    positiveNumber,
  );

export interface ChangeFlags extends Pick<ChangeSource, "repo" | "base" | "head" | "staged" | "uncommitted"> {
  /** The name of a file. */
  diff?: string;
}

export function addChangeOptions(command: Command, verb: string): Command {
  const uncommitted = new Option("--uncommitted", "the working tree alone, or with --base, on top of the commits");
  return command
    .addOption(repoOption())
    .addOption(baseOption(verb))
    .option("--head <rev>", `${verb} up to this revision (default: HEAD)`)
    .addOption(new Option("--staged", `${verb} staged work`).conflicts(["base", "head", "diff"]))
    .addOption(uncommitted.conflicts(["head", "staged", "diff"]));
}

export const baseOption = (verb: string): Option =>
  new Option("--base <rev>", `${verb} from the merge base with this revision`);

export interface RunFlags {
  /** Undefined when neither flag is given. */
  run?: boolean;
}

export const addRunOptions = (command: Command): Command =>
  command
    .option("--run", "run the changed code in a sandbox (default: with a model, for what is checked out)")
    .option("--no-run", "run none of the changed code");

export interface SavedReviewFlags {
  last?: boolean;
  repo?: string;
}

export const addSavedReviewOptions = (command: Command): Command =>
  command.option("--last", "take the remembered review, whatever is on standard input").addOption(repoOption());

export function positiveNumber(text: string): number {
  const value = Number(text);
  if (!(Number.isFinite(value) && value > 0)) throw new InvalidArgumentError("It must be a number above zero.");
  return value;
}

export function positiveInteger(text: string): number {
  const value = positiveNumber(text);
  if (!Number.isInteger(value)) throw new InvalidArgumentError("It must be a whole number.");
  return value;
}

export function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("It must be from 0 to 65535.");
  return Number(text);
}

/** Reads one of these values, in any letter case. */
export const among =
  <Value extends string>(values: readonly Value[]) =>
  (text: string): Value => {
    const found = values.find((value) => value === text.toLowerCase());
    if (!found) throw new InvalidArgumentError(`Choose from ${values.join(", ")}.`);
    return found;
  };

export const choice = (flags: string, description: string, values: readonly string[]): Option =>
  new Option(flags, description).choices(values).argParser(among(values));

export const formatOption = (): Option => choice("--format <format>", "how to print", ["text", "json"]).default("text");

export const repoOption = (): Option => new Option("--repo <dir>", "the repository (default: the current folder)");

/** Collects a value that may be given again and again. */
export const several =
  <Value>(read: (text: string) => Value) =>
  (text: string, earlier: Value[] = []): Value[] => [...earlier, read(text)];

export const repeatable = several(String);
