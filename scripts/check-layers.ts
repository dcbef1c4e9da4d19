// Fails when an import points up the layout that docs/architecture.md describes, or when imports go round in a circle.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { isTestOnly } from "./test-only.mjs";

/** Top first. Folders on one row may not import each other. */
const layers = [
  ["cli/"],
  ["app/"],
  ["bot/", "evals/", "gateway/"],
  ["agent/"],
  ["mcp-servers/run/"],
  ["mcp-servers/analyzers/"],
  ["mcp-servers/symbols/"],
  ["mcp-servers/repo/", "mcp-servers/sandbox/"],
  ["mcp-servers/"],
  ["policies/"],
  ["util/"],
];

const folderOf = (path: string) => layers.flat().find((folder) => path.startsWith(folder));
const depthOf = (folder: string) => layers.findIndex((row) => row.includes(folder));

const listing = execFileSync("git", ["ls-files", "-zco", "--exclude-standard", "*.ts"], { encoding: "utf8" });
const sources = listing.split("\0").filter((path) => folderOf(path) && !isTestOnly(path) && existsSync(path));
const imports = new Map(sources.map((path) => [path, importsOf(path)]));

function importsOf(path: string) {
  const statement = /^(?:import|export) (?:(type )?[^;"]*from )?"(\..+)\.js"|\bimport\(\s*"(\..+?)\.js"/gm;
  return Array.from(readFileSync(path, "utf8").matchAll(statement), ([, typesOnly, eager, lazy]) => ({
    target: posix.join(posix.dirname(path), `${eager ?? lazy}.ts`),
    typesOnly,
  }));
}

function pointsDown(path: string, target: string): boolean {
  const [from = "", to] = [folderOf(path), folderOf(target)];
  return to !== undefined && !isTestOnly(target) && (to === from || depthOf(to) > depthOf(from));
}

const visited = new Set<string>();

/** Types may refer to each other, since the compiler leaves their imports out. */
function circlesFrom(path: string, trail: string[] = []): string[] {
  if (trail.includes(path)) return [`import circle: ${[...trail.slice(trail.indexOf(path)), path].join(" > ")}`];
  if (visited.has(path)) return [];
  visited.add(path);
  const loaded = imports.get(path)?.filter(({ typesOnly }) => !typesOnly) ?? [];
  return loaded.flatMap(({ target }) => circlesFrom(target, [...trail, path]));
}

const faults = [...imports].flatMap(([path, own]) => [
  ...own.filter(({ target }) => !pointsDown(path, target)).map(({ target }) => `${path} may not import ${target}`),
  ...circlesFrom(path),
]);

console.log(faults.join("\n") || "Imports point down the layout, and form no circle.");
process.exitCode = faults.length ? 1 : 0;
