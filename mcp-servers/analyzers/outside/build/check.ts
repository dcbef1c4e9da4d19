import { posix } from "node:path";
import { endsInPath } from "../../../../util/index.js";
import type { Change, Snapshot } from "../../../repo/index.js";
import { probeSandbox } from "../../../sandbox/probe.js";
import { findProgram } from "../../../sandbox/programs.js";
import { workFolder } from "../../../sandbox/run.js";
import { combined } from "../../results.js";
import { type BuildResult, buildStatuses, type CheckContext, type CheckResult } from "../../types.js";
import { compareWithBase } from "../introduced.js";
import { type Placed, placeReport } from "../reports/place.js";
import { runOnCopy } from "../run-on-copy.js";
import { toolText } from "../to-hit.js";
import { readBuildOutput } from "./output.js";
import { findProjects, type Project } from "./projects.js";
import { buildRule } from "./rule.js";
import { cacheEnv, type ToolchainName, toolchains } from "./toolchains.js";

/** One mistake can set off hundreds of errors. */
const maxErrors = 20;

const verdict = (status: BuildResult["status"], detail: string): CheckResult => ({
  hits: [],
  build: { status, detail: toolText(detail) },
});

/** Line numbers and times differ between two builds. */
const withoutNumbers = (line: string) => line.replace(/\d+/g, "");

export async function checkBuild(context: CheckContext): Promise<CheckResult> {
  const { change, policy } = context;
  if (change.partial) return verdict("skipped", "a diff without its repository cannot be built");
  const { toolchain: chosen, commands, flags } = policy.config.build;
  const [headFiles, baseFiles] = await Promise.all([change.head.list(), change.base.list()]);
  const projects = projectsOf(change, headFiles, baseFiles, chosen);
  const main = chosen ?? projects[0]?.toolchain;
  const build = (job: Job) => buildProject(job, [...baseFiles, ...headFiles], context);
  if (commands.length) return build({ toolchain: main, folder: "", flags });
  if (!projects.length) {
    const isMarked = chosen && findProjects(headFiles, headFiles, chosen).length > 0;
    if (chosen && !isMarked) return build({ toolchain: chosen, folder: "", flags });
    return verdict("skipped", "no toolchain was detected for these files; set build.toolchain or build.commands");
  }

  const results: CheckResult[] = [];
  for (const project of projects) {
    const result = await build({ ...project, flags: project.toolchain === main ? flags : [] });
    const { status = "skipped", detail } = result.build ?? {};
    const names = project.folder && detail && status !== "code-error";
    results.push(names ? { ...result, ...verdict(status, `in ${project.folder}: ${detail}`) } : result);
  }
  const rank = ({ build }: CheckResult) => buildStatuses.indexOf(build?.status ?? "skipped");
  return { ...combined(results), build: results.toSorted((a, b) => rank(a) - rank(b))[0]?.build };
}

/** Base decides first, so that a change cannot add a marker file to pick a build that passes. */
function projectsOf({ files }: Change, headFiles: string[], baseFiles: string[], chosen?: ToolchainName): Project[] {
  const sources = files.filter(({ role }) => role === "source").flatMap(({ path, oldPath }) => [path, oldPath]);
  const remaining = new Set(headFiles);
  const kept = baseFiles.filter((path) => remaining.has(path));
  const known = findProjects(kept, sources, chosen);
  const isNew = ({ folder }: Project) => !known.some((project) => project.folder === folder);
  return [...known, ...findProjects(headFiles, sources, chosen).filter(isNew)];
}

interface Job extends Pick<Project, "folder"> {
  toolchain?: ToolchainName;
  flags: string[];
}

async function buildProject(project: Job, files: string[], context: CheckContext): Promise<CheckResult> {
  const { change, policy, operator } = context;
  const { commands } = policy.config.build;
  const toolchain = project.toolchain && toolchains[project.toolchain];
  const script = commands.length ? commands.map((command) => `{ ${command}\n}`).join(" && ") : toolchain?.script;
  const sandbox = await probeSandbox();
  if (!sandbox.available) return verdict("skipped", `no sandbox: ${sandbox.detail}`);
  const [program = ""] = toolchain?.programs ?? [];
  if (!commands.length && !(await findProgram(program)) && !operator.sandbox.env.PATH) {
    return verdict("skipped", `${program} is not installed`);
  }

  const named = commands.flatMap((command) => command.match(/^[\w.+-]+(?=\s|$)/) ?? []);
  const isOwnFile = (name: string) => files.some((path) => endsInPath(path, posix.join("/", name).slice(1)));
  const build = async (snapshot: Snapshot) => {
    const inFolder = `exec 2>&1\ncd "./$1" || exit\nshift\n${script}`;
    const job = {
      command: ["/bin/sh", "-c", inFolder, "build", project.folder, ...project.flags],
      programs: [...(toolchain?.programs ?? []), ...named],
      env: toolchain && cacheEnv(toolchain, operator.sandbox.mounts, project.folder),
    };
    const outcome = await runOnCopy(snapshot, job, sandbox, context);
    const { errors, ...output } = readBuildOutput(`${outcome.stdout}\n${outcome.stderr}`, isOwnFile);
    const { placed } = await placeReport({ diagnostics: errors, failures: [] }, snapshot, {
      root: workFolder,
      ranIn: [project.folder],
    });
    return { ...outcome, ...output, errors: placed.filter(({ code }) => code !== undefined) };
  };

  const head = await build(change.head);
  if (head.stopped) return verdict("environment-error", `the build ${head.stopped}`);
  if (head.exitCode === 0) return { hits: [], build: { status: "passed" } };
  // What the compiler itself lacks is never harmless, so it needs no build of the base.
  const fatal = head.troubles.find((line) => head.errors.some(({ diagnostic }) => line.includes(diagnostic.message)));
  if (fatal) return verdict("environment-error", fatal);

  const base = await build(change.base);
  // A complaint that a passing build makes too, as about an optional tool, is not why this one failed.
  const harmless = new Set(base.exitCode === 0 ? base.troubles.map(withoutNumbers) : []);
  const trouble = head.troubles.find((line) => !harmless.has(withoutNumbers(line)));
  if (trouble) return verdict("environment-error", trouble);
  if (base.stopped) return verdict("environment-error", `the build failed, and that of the base ${base.stopped}`);
  const likeness = ({ diagnostic }: Placed) => [diagnostic.message];
  const { introduced } = compareWithBase(head.errors, base.errors, change, likeness);
  const [first] = introduced;
  if (first) {
    const more = introduced.length > 1 ? ` (and ${introduced.length - 1} more)` : "";
    const hits = introduced.slice(0, maxErrors).map(({ path, fromLine, toLine, diagnostic }) => ({
      rule: buildRule,
      path,
      fromLine,
      toLine,
      title: `Does not compile: ${toolText(diagnostic.message)}`,
      source: "analyzer" as const,
    }));
    return { ...verdict("code-error", `${first.path}:${first.fromLine}: ${first.diagnostic.message}${more}`), hits };
  }
  if (base.exitCode !== 0) return verdict("skipped", `the base does not build either: ${head.cause}`);
  // No line to blame, as after a linker error, but it must not pass for a sound build.
  return {
    ...verdict("skipped", `it failed without naming a source line: ${head.cause}`),
    failures: [`The base builds and the change does not: ${toolText(head.cause)}`],
  };
}
