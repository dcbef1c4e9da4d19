import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { range } from "../../../util/index.js";

/** A chain of modules, in which each calls into the next. */
export interface Modules {
  pathOf(n: number): string;
  textOf(n: number, edited: boolean): string;
}

const folders = 200;

/** About 60 lines each. An edit breaks the caller. */
export const typeScript: Modules = { pathOf: (n) => `src/area${n % folders}/module${n}.ts`, textOf: moduleText };

/** One function each. An edit breaks nothing. */
export const python: Modules = {
  pathOf: (n) => `p${n % folders}/m${n}.py`,
  textOf(n, edited) {
    const next = python
      .pathOf(n + 1)
      .replace(".py", "")
      .replace("/", ".");
    return `from ${next} import f${n + 1}\n\n\ndef f${n}(items):\n    return f${n + 1}(items) * ${edited ? 3 : 2}\n`;
  },
};

function moduleText(n: number, edited: boolean): string {
  const steps = Array.from({ length: 8 }, (_, step) =>
    [
      `export function step${step}Of${n}(items: number[]${edited && step === 0 ? ", limit: number" : ""}): number {`,
      `  let total = ${edited && step < 3 ? "items.length" : step};`,
      `  for (const item of items) total += item * ${n + step};`,
      `  if (total > ${n}) total -= step0Of${n + 1}(items);`,
      `  return ${edited && step === 0 ? "Math.min(total, limit)" : "total"};`,
      "}\n",
    ].join("\n"),
  );
  const next = typeScript.pathOf(n + 1).replace(/ts$/, "js");
  return [`import { step0Of${n + 1} } from "../../${next}";\n`, ...steps].join("\n");
}

const branches = { base: "main", head: "topic" };

/** A bare repository of `size` files, with a branch that edits `changed` of them. Returns what names that change. */
export function generateRepo(folder: string, size: number, changed: number, { pathOf, textOf } = typeScript) {
  const commit = (branch: string, numbers: number[], edited: boolean) => [
    `commit refs/heads/${branch}\ncommitter Bench <bench@example.com> 0 +0000\ndata 6\nChange\n`,
    edited ? `from refs/heads/${branches.base}\n` : "",
    ...numbers.map((n) => `M 644 inline ${pathOf(n)}\ndata <<END\n${textOf(n, edited)}END\n`),
  ];
  const input = [
    ...commit(branches.base, range(0, size - 1), false),
    ...commit(
      branches.head,
      range(0, changed - 1).map((n) => 3 * n + 1),
      true,
    ),
  ].join("");
  execFileSync("git", ["init", "-q", "--bare", "-b", branches.base, folder]);
  execFileSync("git", ["-C", folder, "fast-import", "--quiet"], { input });
  const source = { repo: folder, ...branches };
  return { source, flags: Object.entries(source).flatMap(([key, value]) => [`--${key}`, value]) };
}

/** The same with that branch checked out. Both are made under `scratch`, and the working tree's path is returned. */
export function generateWorkingTree(scratch: string, size: number, changed: number, modules: Modules): string {
  const { source } = generateRepo(join(scratch, "origin"), size, changed, modules);
  const folder = join(scratch, "work");
  execFileSync("git", ["clone", "-q", "-b", source.head, source.repo, folder]);
  return folder;
}
