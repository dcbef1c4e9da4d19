// Fails when an import points up the layout that docs/architecture.md describes.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { posix } from "node:path";

/** Top first. Folders on one row may not import each other. */
const layers = [
  ["cli/"],
  ["app/"],
  ["bot/", "evals/", "gateway/"],
  ["agent/"],
  ["mcp-servers/run/"],
  ["mcp-servers/analyzers/"],
  ["mcp-servers/symbols/"],
  ["mcp-servers/repo/"],
  ["mcp-servers/"],
  ["policies/"],
  ["util/"],
];

const folderOf = (path: string) => layers.flat().find((folder) => path.startsWith(folder));
const depthOf = (folder: string) => layers.findIndex((row) => row.includes(folder));
const isTest = (path: string) => /\.(test|vitest)\.ts$|(^|\/)(testing|fixtures)\//.test(path);

const listing = execFileSync("git", ["ls-files", "-zco", "--exclude-standard", "*.ts"], { encoding: "utf8" });
const faults = listing.split("\0").flatMap((path) => {
  const from = folderOf(path);
  if (!from || isTest(path) || !existsSync(path)) return [];
  const imports = readFileSync(path, "utf8").matchAll(/\b(?:from |import\(\s*|import )"(\.[^"]+\.js)"/g);
  return [...imports].flatMap(([, specifier = ""]) => {
    const target = posix.join(posix.dirname(path), specifier);
    const to = folderOf(target);
    return to && !isTest(target) && (to === from || depthOf(to) > depthOf(from))
      ? []
      : `${path} may not import ${target}`;
  });
});

console.log(faults.join("\n") || "Imports point down the layout.");
process.exitCode = faults.length ? 1 : 0;
