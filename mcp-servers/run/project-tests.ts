import { lineSpan, type Span } from "../../policies/index.js";
import { inScratchFolder, memoize, once, unique } from "../../util/index.js";
import { touchedLines } from "../analyzers/changed-code.js";
import { roleOf, type Snapshot } from "../repo/index.js";
import { isDistinctive, moduleName } from "../symbols/index.js";
import { type Project, type RunLanguage, runLanguageOf, type TestResult } from "./languages/index.js";
import { causeIn, lastLine, type NotRun, notInstalled, tooMany } from "./not-run.js";
import { maxTestsKept, testFileOf, testId } from "./ran.js";
import type { Sandbox } from "./stage.js";
import { changedSources, type Target } from "./targets.js";
import type { FaultState, RunContext } from "./types.js";

interface TestFile {
  path: string;
  /** Of the changed functions and their callers. */
  names: string[];
  /** The changed lines that it most likely reaches. */
  at: Span;
}

export interface NewFailures extends TestFile {
  failures: Required<TestResult>[];
}

export interface Testing {
  project: Project;
  sandbox: Sandbox;
}

const maxFiles = 5;
/** What a test lacks in the sandbox, and has where it usually runs. */
const lacking =
  /ModuleNotFound|No module named|Cannot find (module|package) ['"][^./]|Failed to (resolve import|load url) "?[^./"]|ENOTFOUND|ECONNREFUSED|EAI_AGAIN|EROFS|ENETUNREACH|name resolution|Connection refused|Network is unreachable|Read-only file|dial tcp|fetch failed|timed out/i;

const namesOf = (targets: Target[]) => targets.flatMap(({ head }) => head.symbol.split("."));

/**
 * `reached` are the test files that name a changed function or its module, those that name both first.
 * `files` are those of them that declare a test and reach a module that is still there.
 */
export async function testsReaching(context: RunContext, targets: Target[]) {
  const { head } = context.change;
  const tests = (await head.list()).filter((path) => roleOf(path) === "test" && runLanguageOf(path));
  const present = changedSources(context).flatMap((file) => {
    const { path, status } = file;
    if (!runLanguageOf(path) || status === "deleted") return [];
    const line = touchedLines(context.change, path)[0] || 1;
    const own = targets.filter(({ at, callees }) => at.path === path && !callees.length);
    const module = moduleName(path);
    const functions = own.map(({ head, at }) => ({ name: head.declaration.name, module, at }));
    return [...functions, { name: "", module, at: lineSpan(path, line) }];
  });
  const gone = context.change.files
    .filter(({ status, role }) => role === "source" && (status === "deleted" || status === "renamed"))
    .filter(({ oldPath }) => runLanguageOf(oldPath))
    .map(({ oldPath }) => ({ name: "", module: moduleName(oldPath), at: lineSpan(oldPath, 1), isGone: true }));
  const subjects = [...present.map((each) => ({ ...each, isGone: false })), ...gone];
  const patterns = unique(subjects.flatMap(({ name, module }) => [name, module])).filter(Boolean);
  const matches =
    tests.length && patterns.length ? await head.search({ patterns, wholeWord: true, files: tests, limit: 5000 }) : [];
  const ranked = tests.flatMap((path) => {
    const lines = matches.filter((match) => match.path === path).map(({ text }) => text);
    const language = runLanguageOf(path);
    const scored = subjects.map(({ name, module, at, isGone }) => {
      const isBeside = language?.tests.sharesPackage?.(path, at.path) ?? false;
      const imports = isBeside || lines.some((line) => /\b(import|from|require)\b/.test(line) && line.includes(module));
      const calls =
        (imports || isDistinctive(name) || path.includes(`_${module}.`)) &&
        name.length > 2 &&
        lines.some((line) => line.includes(`${name}(`));
      const isNamedAfter = path.replace(/.*\//, "").includes(module);
      const score =
        language === runLanguageOf(at.path) ? 2 * Number(imports) + 2 * Number(calls) + Number(isNamedAfter) : 0;
      return { path, at, score, isGone };
    });
    return scored
      .filter(({ score }) => score > 1)
      .sort((a, b) => Number(a.isGone) - Number(b.isGone) || b.score - a.score)
      .slice(0, 1);
  });
  const names = namesOf(targets);
  const reached = ranked.sort((a, b) => b.score - a.score);
  const files: TestFile[] = [];
  for (const { path, at } of reached.filter(({ isGone }) => !isGone)) {
    if (runLanguageOf(path)?.tests.declared.test((await head.read(path)) ?? "")) files.push({ path, at, names });
  }
  return { files, reached: reached.map(({ path }) => path) };
}

/** The results of one test file, or why there are none. */
type RunTests = (test: Pick<TestFile, "path" | "names">) => Promise<TestResult[] | string>;

/** The copy is written on first use, with its real bytes, as for a build. */
function withTests<T>(snapshot: Snapshot, paths: string[], testing: Testing, work: (run: RunTests) => Promise<T>) {
  const { project, sandbox } = testing;
  return inScratchFolder((folder) => {
    const write = once(() => snapshot.writeTo(folder));
    const install = memoize(async (language: RunLanguage) => {
      await write();
      const installation = await language.install(paths, project);
      installation?.link?.(folder);
      return installation;
    });
    return work(async ({ path, names }) => {
      const [language, text] = [runLanguageOf(path), await snapshot.read(path)];
      if (text === undefined) return "the file is not there";
      const command = language?.tests.command({ path, text, names }, project);
      if (!language || !command) return "no installed test runner takes it";
      const installation = await install(language);
      if (!installation) return notInstalled(language);
      const job = { ...installation, folder, command: ["/bin/sh", "-c", command, "test", path] };
      const { stdout, stderr, stopped } = await sandbox(job);
      if (stopped) return `it ${stopped}`;
      const results = language.tests.results(stdout, path);
      return results.length ? results : causeIn(lastLine(`${stdout}\n${stderr}`)) || "no test ran";
    });
  });
}

/** Tests that pass on base and fail on head, twice. Base runs only where head has a failure. */
export async function newFailures(all: TestFile[], { change }: RunContext, testing: Testing) {
  const files = all.slice(0, maxFiles);
  const paths = files.map(({ path }) => path);
  const found: NewFailures[] = [];
  const notRun: NotRun[] = [];
  const ran: string[] = [];
  await withTests(change.head, paths, testing, (onHead) =>
    withTests(change.base, paths, testing, async (onBase) => {
      for (const file of files) {
        const { path } = file;
        const noted = (what: string, results: TestResult[] | string) => {
          if (typeof results !== "string") return results;
          notRun.push([what, results]);
          return [];
        };
        const results = noted(path, await onHead(file));
        ran.push(...passedIn(path, results));
        const hindered = results.filter(hasFailed).filter(({ failure }) => lacking.test(failure));
        const what = hindered.length < results.length ? `part of ${path}` : path;
        if (hindered[0]) noted(what, causeIn(hindered[0].failure));

        const failed = results.filter(hasFailed).filter((test) => !hindered.includes(test));
        if (!failed[0]) continue;
        const before = noted(`${path} on base, though it fails on head`, await onBase(file));
        if (before.length && [...before, ...results].every(hasFailed))
          noted(path, `it fails on base too: ${causeIn(failed[0].failure)}`);
        const passed = before.every(hasFailed) ? [] : passedIn(path, before);
        const suspects = failed.filter(({ name }) => passed.includes(testId(path, name)));
        if (!suspects.length) continue;
        const again = noted(`${path} a second time, though it newly fails`, await onHead(file)).filter(hasFailed);
        const failures = suspects.filter(({ name }) => again.some((test) => test.name === name));
        if (failures.length) found.push({ ...file, failures });
      }
    }),
  );
  if (all.length > maxFiles) notRun.push(tooMany(all.length - maxFiles, "test file"));
  return { found, notRun, ran };
}

/** Runs a proof's tests again, chosen as a review chooses them. Undefined if one neither passed nor failed. */
export function retest(ids: string[], targets: Target[], snapshot: Snapshot, testing: Testing) {
  const paths = unique(ids.map(testFileOf));
  return withTests(snapshot, paths, testing, async (run): Promise<FaultState | undefined> => {
    const passed: string[] = [];
    let othersFail = false;
    for (const path of paths) {
      const results = await run({ path, names: namesOf(targets) });
      if (typeof results === "string") continue;
      const failed = results.filter(hasFailed);
      if (failed.some(({ name }) => name === path || ids.includes(testId(path, name)))) return "remains";
      othersFail ||= failed.length > 0;
      passed.push(...passedIn(path, results));
    }
    // They may be those that the proof had no room for, or could not name since their file did not load.
    const namesAll = ids.length < maxTestsKept && !paths.some((path) => ids.includes(testId(path, path)));
    if (othersFail && !namesAll) return undefined;
    return ids.every((id) => passed.includes(id)) ? "gone" : undefined;
  });
}

/** The ids of the names that have a result and no failure, and the file's own if it loaded. Two tests may share a name. */
function passedIn(path: string, results: TestResult[]): string[] {
  const failed = new Set(results.filter(hasFailed).map(({ name }) => name));
  const names = results.length ? [path, ...results.map(({ name }) => name)] : [];
  return unique(names)
    .filter((name) => !failed.has(name))
    .map((name) => testId(path, name));
}

const hasFailed = (test: TestResult): test is Required<TestResult> => test.failure !== undefined;
