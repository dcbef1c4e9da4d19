import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { oneLine } from "../../agent/report/inert.js";
import { type CiName, ciNames, type HookName, hookNames } from "../../app/init/choices.js";
import { InputError } from "../../util/index.js";
import { choice, repoOption } from "../options.js";
import { print } from "../output.js";

interface InitFlags {
  repo?: string;
  hook?: HookName | "none";
  ci?: CiName | "none";
  withModel?: boolean;
}

export function register(program: Command): void {
  program
    .command("init")
    .description("write a config, and offer a git hook and a CI job; never overwrites a file")
    .addOption(repoOption())
    .addOption(choice("--hook <name>", "the git hook to write", [...hookNames, "none"]))
    .option("--with-model", "let the hook use the model, which can take minutes")
    .addOption(choice("--ci <forge>", "the CI job to write", [...ciNames, "none"]))
    .action(runInit);
}

async function runInit(flags: InitFlags): Promise<void> {
  const { detectStack, init } = await import("../../app/init/index.js");
  const say = (line: string) => print(oneLine(line));
  const stack = await detectStack(flags.repo ?? ".");
  const builds = stack.projects.map(({ toolchain, folder }) => (folder ? `${toolchain} in ${folder}` : toolchain));
  say(
    `Languages: ${stack.languages.join(", ") || "none with a grammar"}. Build: ${builds.join(", ") || "none found"}.`,
  );

  const hook = flags.hook ?? (await pick("Review in a git hook?", hookNames));
  const ci = flags.ci ?? (await pick("Add a CI job?", ciNames, stack.ci));
  const command = [process.execPath, fileURLToPath(new URL("../main.js", import.meta.url))];
  const outcomes = await init(stack, {
    hook: hook && hook !== "none" ? { name: hook, withModel: flags.withModel, command } : undefined,
    ci: ci === "none" ? undefined : ci,
  });
  for (const { path, written, advice } of outcomes) {
    const [words, ...entry] = advice.split("\n");
    say(`${written ? "Wrote" : "Kept the existing"} ${relative(".", path)}${words ? `; ${words}` : ""}`);
    if (entry.length) print(`\n${entry.join("\n")}\n`);
  }
  if (!hook) say("For a git hook, run: proofmark init --hook pre-commit (or pre-push)");
  if (!ci) say(`For a CI job, run: proofmark init --ci ${stack.ci ?? ciNames.join(" or ")}`);
  say("The config applies once it is committed, and to a branch once it is on the base branch.");
}

/** Undefined where nobody can be asked. */
async function pick<T extends string>(message: string, values: readonly T[], likely?: T) {
  if (!(await import("../environment.js")).atTerminal()) return undefined;
  const { isCancel, select } = await import("@clack/prompts");
  const options = [...values, "none"].map((value) => ({ value, hint: value === likely ? "detected" : undefined }));
  const picked = await select<string>({ message, options, initialValue: "none" });
  if (isCancel(picked)) throw new InputError("cancelled; nothing was written");
  return picked as T | "none";
}
