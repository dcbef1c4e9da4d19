// Fails when an import points up the layout that docs/architecture.md describes. Biome finds circles.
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

function importsOf(path: string) {
  const statement = /^(?:import|export) (?:[^;"]*from )?"(\..+)\.js"|\bimport\(\s*"(\..+?)\.js"/gm;
  return Array.from(readFileSync(path, "utf8").matchAll(statement), ([, eager, lazy]) =>
    posix.join(posix.dirname(path), `${eager ?? lazy}.ts`),
  );
}

function pointsDown(path: string, target: string): boolean {
  const [from = "", to] = [folderOf(path), folderOf(target)];
  return to !== undefined && !isTestOnly(target) && (to === from || depthOf(to) > depthOf(from));
}

const faults = sources.flatMap((path) =>
  importsOf(path)
    .filter((target) => !pointsDown(path, target))
    .map((target) => `${path} may not import ${target}`),
);

console.log(faults.join("\n") || "Imports point down the layout.");
process.exitCode = faults.length ? 1 : 0;
