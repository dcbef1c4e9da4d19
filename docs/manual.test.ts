import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Command } from "commander";
import { marked } from "marked";
import { expect, test } from "vitest";
import { z } from "zod";
import { botConfigSchema } from "../bot/config.js";
import { failedExamples, structuralRules } from "../mcp-servers/analyzers/index.js";
import { memorySnapshot } from "../mcp-servers/repo/index.js";
import { configSchema, deviationsSchema, loadPolicy, operatorConfigSchema, parseSettings } from "../policies/index.js";

const root = join(import.meta.dirname, "..");
const read = (path: string) => readFileSync(join(root, path), "utf8");
const manual = ["README.md", ...readdirSync(join(root, "docs")).map((name) => `docs/${name}`)].filter((path) =>
  path.endsWith(".md"),
);

function tokensIn(page: string, type: string): any[] {
  const found = [];
  marked.walkTokens(marked.lexer(read(page)), (token) => void (token.type === type && found.push(token)));
  return found;
}

const blocksIn = (page: string, language: string): string[] =>
  tokensIn(page, "code").flatMap(({ lang, text }) => (lang === language ? text : []));

test("every link leads to a file, and to a heading in it", () => {
  const anchorOf = ({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const links = [...manual, "CONTRIBUTING.md", "CHANGELOG.md"].flatMap((page) =>
    tokensIn(page, "link").flatMap(({ href }) => (/^https?:/.test(href) ? [] : { page, href })),
  );
  const broken = links.filter(({ page, href }) => {
    const [file, anchor] = href.split("#");
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(root, target)) || (anchor && !tokensIn(target, "heading").map(anchorOf).includes(anchor));
  });
  expect(links).not.toEqual([]);
  expect(broken).toEqual([]);
});

test("every command that is shown exists, with its flags", async () => {
  const program = new Command("proofmark");
  for (const { register } of Object.values<any>(import.meta.glob("../cli/commands/!(*.test).ts", { eager: true }))) {
    register(program);
  }
  const lines = manual
    .flatMap((page) => [...blocksIn(page, "sh"), ...tokensIn(page, "codespan").map(({ text }) => text)])
    .map((text) => text.replaceAll("\\\n", "").replace(/ (#|--) .*/g, ""))
    .flatMap((text) => text.match(/(?<=^|\s)proofmark [a-z].*/g) ?? []);
  const wrong = lines.filter((line) => {
    const words = line.split(/\s+/);
    const command = words.reduce((parent, word) => parent.commands.find((it) => it.name() === word) ?? parent, program);
    const known = ["--help", ...command.options.map(({ long }) => long)];
    return command === program || words.some((word) => word.startsWith("--") && !known.includes(word));
  });
  expect(lines).not.toEqual([]);
  expect(wrong).toEqual([]);
});

function rows(shape, prefix = "") {
  return Object.entries(shape.properties).flatMap(([key, field]) => {
    if (key === "$schema") return [];
    if (field.properties) return rows(field, `${prefix}${key}.`);
    const choices = (field.enum ?? field.items?.enum)?.map((value) => `\`${value}\``).join(", ");
    const fallback = field.default === undefined ? "" : `\`${JSON.stringify(field.default)}\``;
    return `| \`${prefix}${key}\` | ${fallback} | ${field.description}${choices ? ` Values: ${choices}.` : ""} |`;
  });
}

test("the tables of settings are the schemas' (`vitest -u` rewrites them)", async () => {
  const schemas = { config: configSchema, operator: operatorConfigSchema };
  const current = read("docs/configuration.md").replace(/<!-- (\w+) -->.*?<!-- \/\1 -->/gs, (_, name) =>
    [
      `<!-- ${name} -->`,
      "| Key | Default | Meaning |",
      "|---|---|---|",
      ...rows(z.toJSONSchema(schemas[name])),
      `<!-- /${name} -->`,
    ].join("\n"),
  );
  expect(current).toContain("| `failOn` |");
  await expect(current).toMatchFileSnapshot("configuration.md");
});

test.each([
  ["configuration", [configSchema, deviationsSchema]],
  ["bot", [botConfigSchema]],
  ["analyzers", [operatorConfigSchema]],
  ["running", [operatorConfigSchema]],
  ["editor", [operatorConfigSchema, operatorConfigSchema]],
])("the settings shown in %s.md are valid", (page, schemas) => {
  const blocks = blocksIn(`docs/${page}.md`, "json");
  expect(blocks).toHaveLength(schemas.length);
  for (const [index, block] of blocks.entries()) parseSettings(schemas[index], block, page);
});

test("the bot's example is valid, and shows every key with its default", () => {
  const text = read("examples/bot.jsonc");
  function faults(shape, value): string[] {
    if (shape.additionalProperties) return Object.values(value).flatMap((it) => faults(shape.additionalProperties, it));
    return Object.entries<any>(shape.properties ?? {}).flatMap(([key, field]) => {
      if (key === "$schema") return [];
      if (!text.includes(`"${key}":`)) return key;
      // Lists and maps are empty by default, so the example fills them.
      const hasDefault = field.default !== undefined && typeof field.default !== "object";
      return hasDefault && value[key] !== field.default ? key : faults(field, value[key]);
    });
  }
  const shape = z.toJSONSchema(botConfigSchema, { io: "input", unrepresentable: "any" });
  expect(faults(shape, parseSettings(botConfigSchema, text, "bot.jsonc"))).toEqual([]);
});

test("the sample rule passes its examples", async () => {
  const [text] = blocksIn("docs/rules.md", "yaml");
  const policy = await loadPolicy(memorySnapshot("docs", new Map([[".proofmark/rules/team.yml", text]])));
  const rule = structuralRules(policy).find(({ id }) => id === "team/no-raw-fetch");
  expect(rule.examples.invalid).not.toEqual([]);
  expect(failedExamples(rule)).toEqual([]);
});
