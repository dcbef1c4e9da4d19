import { posix } from "node:path";
import { parse as parseJson } from "jsonc-parser";
import { addedLines, type Change, splitLines } from "../../repo/index.js";
import {
  askCompiler,
  createSymbols,
  familyOf,
  groupBy,
  moduleName,
  pathsOf,
  programAround,
  Resolver,
  Workspace,
} from "../../symbols/index.js";
import type { CheckContext, CheckResult, Hit } from "../types.js";
import { certainty } from "./judge.js";
import { rules } from "./rules.js";

const maxChecked = 200;
const maxProgramLength = 12_000_000;
const isTypeScript = (path: string) => /\.[mc]?tsx?$/.test(path);

/** These follow from the libraries and ambient types that a snapshot lacks: unknown modules and names, implicit `any`. */
const isNoise = (code: number) =>
  (code >= 7000 && code < 8000) ||
  [2304, 2307, 2503, 2552, 2578, 2580, 2582, 2591, 2593, 2688, 2792, 2875, 2882, 18046].includes(code);

/** The options of a tsconfig, over those of the local files that it extends. */
async function optionsOf(workspace: Workspace, path: string, depth = 0): Promise<Record<string, unknown>> {
  const config = parseJson((await workspace.read(path)) ?? "");
  const parents = [config?.extends ?? []].flat().filter((name) => depth < 5 && String(name).startsWith("."));
  const inherited = parents.map((name) =>
    optionsOf(workspace, posix.join(posix.dirname(path), name.replace(/(\.json)?$/, ".json")), depth + 1),
  );
  return Object.assign({}, ...(await Promise.all(inherited)), config?.compilerOptions);
}

/** The changed files, and those that name one of them or something that the change touched in them. */
async function affectedFiles({ change, symbols }: CheckContext, workspace: Workspace): Promise<string[]> {
  const changed = change.files.filter(({ path }) => familyOf(path) === "javascript");
  const words = changed.map(async (file) => {
    const lines = file.hunks.flatMap((hunk) =>
      hunk.lines.filter(({ kind }) => kind !== " ").map(({ newLine }) => newLine),
    );
    const touched = (await symbols.outline(file.path)).filter(({ fromLine, toLine }) =>
      lines.some((line) => fromLine <= line && line <= toLine),
    );
    return [moduleName(file.oldPath), ...touched.map(({ qualifiedName }) => qualifiedName.replace(/\..*/, ""))];
  });
  const matches = await Promise.all(
    [...new Set((await Promise.all(words)).flat())].map((word) => workspace.mentions(word)),
  );
  const users = matches.sort((a, b) => a.length - b.length).flatMap(pathsOf);
  return [
    ...new Set([...changed.filter(({ status }) => status !== "deleted").map(({ path }) => path), ...users]),
  ].filter(isTypeScript);
}

async function errorsIn(resolver: Resolver, paths: string[], config: string, signal?: AbortSignal) {
  const { program, complete } = await programAround(resolver, paths, maxProgramLength);
  program.options = await optionsOf(resolver.workspace, config);
  const errors = (await askCompiler("errors", program, paths, signal)).filter(({ code }) => !isNoise(code));
  const textOf = (path: string, line: number) => splitLines(program.files.get(path) ?? "")[line - 1]?.trim();
  return { program, complete, errors: errors.map((error) => ({ ...error, text: textOf(error.path, error.line) })) };
}

const resolverAt = (change: Change, side: "base" | "head") =>
  new Resolver(new Workspace(change[side], createSymbols({ ...change, head: change[side] })));

/** Errors that head has and base does not. The compiler only reads the change, so it needs no sandbox. */
export async function newTypeErrors(context: CheckContext): Promise<CheckResult> {
  const { change, signal } = context;
  const [base, head] = [resolverAt(change, "base"), resolverAt(change, "head")];
  const affected = await affectedFiles(context, head.workspace);
  const configs = ((await head.workspace.index()).byStem.get("tsconfig") ?? [])
    .filter((path) => posix.basename(path) === "tsconfig.json")
    .sort((a, b) => b.length - a.length);
  const configOf = (path: string) =>
    configs.find((config) => path.startsWith(config.slice(0, -"tsconfig.json".length))) ?? "";
  const changed = new Map(change.files.map((file) => [file.path, file]));
  const oldPath = (path: string) => changed.get(path)?.oldPath ?? path;
  const hits: Hit[] = [];
  for (const [config, paths] of groupBy(affected.slice(0, maxChecked), configOf)) {
    const after = await errorsIn(head, paths, config, signal);
    if (!after.errors.length) continue;
    const before = await errorsIn(base, [...new Set(after.errors.map(({ path }) => oldPath(path)))], config, signal);
    const known = groupBy(before.errors, ({ path, code, text }) => `${path} ${code} ${text}`);
    for (const { path, line, code, message, text } of after.errors) {
      if (known.get(`${oldPath(path)} ${code} ${text}`)?.pop()) continue;
      const file = changed.get(path);
      // New code that uses a library is checked without that library's types.
      const blind = file && addedLines(file).has(line) && /\bfrom\s+["'][^.]/.test(after.program.files.get(path) ?? "");
      const causes = [...(after.program.links.get(path)?.values() ?? [])].flatMap((imported) => {
        const first = changed.get(imported)?.hunks[0]?.lines.find(({ kind }) => kind === "+");
        return first ? [{ path: imported, fromLine: first.newLine, toLine: first.newLine }] : [];
      });
      const title = `TS${code}: ${message.slice(0, 200)}`;
      hits.push({
        path,
        fromLine: line,
        toLine: line,
        rule: rules.typeError,
        title,
        certainty: certainty(after.complete && !blind),
        evidence: causes,
      });
    }
  }
  const left = affected.length - maxChecked;
  return {
    hits,
    notes: left > 0 ? [`TypeScript errors were not looked for in ${left} more files that may use the change.`] : [],
  };
}
