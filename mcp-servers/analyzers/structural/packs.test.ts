import { readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { loadPolicy } from "../../../policies/index.js";
import { memorySnapshot } from "../../repo/index.js";
import { languageNames } from "../../symbols/index.js";
import { linters } from "../lint/linters.js";
import { structuralRules } from "./load.js";
import { failedExamples } from "./match.js";

const rules = structuralRules(await loadPolicy(memorySnapshot("empty", new Map())));

it("loads every pack, with at least 80 distinct rules over all languages", () => {
  const packs = readdirSync(new URL("../../../policies/rules/", import.meta.url)).filter(
    (name) => name !== "shared.yml",
  );
  expect(new Set(rules.map(({ id }) => id.split("/")[0])).size).toBe(packs.length - linters.length);
  expect(new Set(rules.map(({ id }) => id)).size).toBe(rules.length);
  expect(rules.length).toBeGreaterThanOrEqual(80);
  expect(new Set(rules.flatMap(({ languages }) => languages))).toEqual(new Set(languageNames));
});

it.each(rules.map((rule) => [rule.id, rule] as const))("%s passes its examples", (_, rule) => {
  expect(rule.examples.invalid).not.toEqual([]);
  expect(rule.examples.valid).not.toEqual([]);
  expect(rule.rationale).not.toContain("The team's rule");
  if (rule.category === "security") expect(rule.cwe).toBeDefined();
  expect(failedExamples(rule)).toEqual([]);
});

it("is silent when the faulty code is only quoted in a comment or a string", () => {
  const quoted = rules.map((rule) => {
    const mark = rule.languages.some((language) => language === "python" || language === "ruby") ? "#" : "//";
    const valid = rule.examples.invalid.flatMap((code) => [
      code.replace(/^/gm, `${mark} was: `),
      `log(${JSON.stringify(`was: ${code.replace(/[$#]/g, "")}`)});`,
    ]);
    return { ...rule, examples: { invalid: [], valid } };
  });
  expect(quoted.flatMap(failedExamples)).toEqual([]);
});
