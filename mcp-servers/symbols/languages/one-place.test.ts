import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { escapeRegex } from "../../../util/index.js";
import { findKinds, parse } from "../parse.js";
import { languageNames, languages } from "./index.js";

/** Code that may name a language, and why. A new language needs no entry in any of it. */
const allowed: Record<string, string> = {
  "mcp-servers/symbols/languages/": "their home",
  "mcp-servers/symbols/typescript/": "the TypeScript compiler",
  "mcp-servers/analyzers/cross-file/type-errors.ts": "the TypeScript compiler",
  "mcp-servers/run/languages/": "one harness for each runtime",
  "mcp-servers/analyzers/outside/": "compilers, build tools and linters",
  "mcp-servers/analyzers/lint/linters.ts": "the bundled linters",
  "policies/config.ts": "the names of those build tools",
  "mcp-servers/analyzers/contracts/lock-formats.ts": "one format for each package manager",
  "mcp-servers/symbols/contracts/keys.ts": "Laravel's files of texts and settings",
  "mcp-servers/symbols/contracts/routes.ts": "Rails' file of routes",
  "mcp-servers/repo/roles.ts": "what generators and test runners call their files",
  "mcp-servers/analyzers/structural/check.ts": "what build tools call their scripts",
  "evals/": "benchmarks, and the compilers that judge them",
};

const facts = Object.values(languages);
const names = new Set([...languageNames, ...facts.map(({ family }) => family)]);
const extensions = new Set(facts.flatMap((one) => one.extensions));

/** Strings, keys and patterns that hold a language's name, or its extension after a dot. */
function namings(source: string): string[] {
  const kinds = ["string_fragment", "property_identifier", "shorthand_property_identifier", "regex_pattern"];
  return findKinds(parse("typescript", source), kinds).flatMap((node) => {
    const text = node.text();
    const endings = node.is("regex_pattern")
      ? [...text.matchAll(/\\\.\(?([\w|?]+)/g)].flatMap(([, list]) => list!.replaceAll("?", "").split("|"))
      : (/^(?:__\w+)?\.(\w+)$/.exec(text)?.slice(1) ?? []);
    const words = node.is("regex_pattern") && /^[a-z|]+$/.test(text) ? text.split("|") : [text];
    const isLetter = text.length === 1 && !/language|family/i.test(node.parent()!.parent()!.text());
    const isNaming =
      (!isLetter && words.some((word) => names.has(word))) || endings.some((ending) => extensions.has(ending));
    return isNaming ? `${node.range().start.line + 1}: ${text.slice(0, 80)}` : [];
  });
}

test.each([
  'file.language === "python"',
  'familyOf(path) === "c"',
  "facts.family !== `jvm`",
  "({ kotlin: 1 })[language]",
  "facts === languages.rust",
  "/php|go/.test(language)",
  'path.endsWith(".go")',
  "/\\.(java|kts?)$/.test(path)",
])("%s names a language", (source) => expect(namings(source)).toHaveLength(1));

test("no source names a language outside its own file", () => {
  const listing = execFileSync("git", ["ls-files", "-zco", "--exclude-standard", "*.ts"], { encoding: "utf8" });
  const isSource = (path: string) => !/\.test\.ts$|vitest|(^|\/)(testing|fixtures|scripts)\//.test(path);
  const mayName = new RegExp(`\\b(${[...names, ...extensions].map(escapeRegex).join("|")})\\b(?<!/[\\w-]+\\.js)`);
  const found = listing.split("\0").flatMap((path) => {
    const source = isSource(path) && existsSync(path) ? readFileSync(path, "utf8") : "";
    return mayName.test(source) ? namings(source).map((naming) => `${path}:${naming}`) : [];
  });
  const places = Object.keys(allowed);
  expect(found.filter((naming) => !places.some((place) => naming.startsWith(place)))).toEqual([]);
  expect(places.filter((place) => !found.some((naming) => naming.startsWith(place)))).toEqual([]);
});
