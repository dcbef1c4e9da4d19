import { execFileSync } from "node:child_process";
import { range } from "../../../util/index.js";

const pathOf = (n: number) => `src/area${n % 200}/module${n}.ts`;

/** About 60 lines that call into the next module. */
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
  return [`import { step0Of${n + 1} } from "../../${pathOf(n + 1).replace(/ts$/, "js")}";\n`, ...steps].join("\n");
}

/** A bare repository of `size` files, whose branch `topic` breaks a caller of each of `changed` files. */
export function generateRepo(folder: string, size: number, changed: number): void {
  const commit = (branch: string, numbers: number[], edited: boolean) => [
    `commit refs/heads/${branch}\ncommitter Bench <bench@example.com> 0 +0000\ndata 6\nChange\n`,
    edited ? "from refs/heads/main\n" : "",
    ...numbers.map((n) => `M 644 inline ${pathOf(n)}\ndata <<END\n${moduleText(n, edited)}END\n`),
  ];
  const input = [
    ...commit("main", range(0, size - 1), false),
    ...commit(
      "topic",
      range(0, changed - 1).map((n) => 3 * n + 1),
      true,
    ),
  ].join("");
  execFileSync("git", ["init", "-q", "--bare", "-b", "main", folder]);
  execFileSync("git", ["-C", folder, "fast-import", "--quiet"], { input });
}
