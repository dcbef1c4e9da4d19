import { createRequire } from "node:module";
import { expect, it } from "vitest";
import { z } from "zod";
import { parseReport } from "../../../mcp-servers/analyzers/outside/reports/parse.js";
import { toCodeQuality } from "./code-quality.js";
import { toRdjson } from "./rdjson.js";
import { toSarif } from "./sarif.js";

// The published SARIF schema, with the validator that its package is built for.
const fromSarif = createRequire(createRequire(import.meta.url).resolve("@microsoft/jest-sarif"));
const ajv = new (fromSarif("ajv"))({ schemaId: "auto", allErrors: true });
ajv.addMetaSchema(fromSarif("ajv/lib/refs/json-schema-draft-04.json"));
const validateSarif = ajv.compile(fromSarif("./schemas/sarif-2.1.0-rtm.5.json"));

// No package carries the other two, so their fields are restated from reviewdog.proto and GitLab's manual.
const position = z.strictObject({ line: z.int().positive(), column: z.int().optional() });
const range = z.strictObject({ start: position, end: position.optional() });
const location = z.strictObject({ path: z.string(), range });
const rdjsonSchema = z.strictObject({
  source: z.strictObject({ name: z.string() }),
  diagnostics: z.array(
    z.strictObject({
      ...{ message: z.string(), location, severity: z.enum(["ERROR", "WARNING", "INFO"]) },
      code: z.strictObject({ value: z.string() }),
      suggestions: z.array(z.strictObject({ range, text: z.string() })).optional(),
      related_locations: z.array(z.strictObject({ location })),
    }),
  ),
});
const codeQualitySchema = z.array(
  z.object({
    ...{ description: z.string().min(1), check_name: z.string(), fingerprint: z.string().min(1) },
    severity: z.enum(["info", "minor", "major", "critical", "blocker"]),
    location: z.object({ path: z.string().regex(/^(?!\.?\/)/), lines: z.object({ begin: z.int().positive() }) }),
  }),
);

const path = "src/é #1 [x].ts";
const span = { path, fromLine: 2, toLine: 3 };
const finding = {
  ...{ ...span, category: "security", severity: "high", title: "Bad \x1b[31m", why: "Why.", fix: "How." },
  ...{ ruleId: "sql", fingerprint: "a1", confidence: 1, source: "rule", suggestion: "good();" },
  evidence: [span, { path: "b.ts", fromLine: 7, toLine: 7 }, { ...span, side: "base" }],
};
const own = { ...finding, ruleId: undefined, category: "defect", severity: "low", fingerprint: "b2", suggestion: "" };
const reviewWith = (more): any => ({
  ...{ status: "complete", verdict: "needs-human", findings: [], suppressed: [], failures: [] },
  coverage: { files: [{ path, status: "reviewed" }] },
  provenance: { version: "1.0.0" },
  ...more,
});

function exported(review) {
  const sarif = JSON.parse(toSarif(review));
  validateSarif(sarif);
  expect(validateSarif.errors).toBeNull();
  return {
    run: sarif.runs[0],
    rdjson: rdjsonSchema.parse(JSON.parse(toRdjson(review))).diagnostics,
    quality: codeQualitySchema.parse(JSON.parse(toCodeQuality(review))),
  };
}

it("writes findings and fixes in each format, and no waived finding", () => {
  const waived = { ...finding, fingerprint: "c3", waiver: { kind: "deviation", rationale: "Known", owner: "team" } };
  const review = reviewWith({ findings: [finding, own], suppressed: [waived] });
  const { run, rdjson, quality } = exported(review);
  expect(run.results.map((each) => `${each.ruleId} ${each.level}`)).toEqual(["sql error", "model-defect note"]);
  expect(run.results[0].locations[0].physicalLocation.artifactLocation.uri).toBe("src/%C3%A9%20%231%20%5Bx%5D.ts");
  expect(run.results[0].fixes[0].artifactChanges[0].replacements).toEqual([
    {
      deletedRegion: { startLine: 2, startColumn: 1, endLine: 4, endColumn: 1 },
      insertedContent: { text: "good();\n" },
    },
  ]);
  expect(rdjson.map((each) => each.suggestions?.[0]?.text)).toEqual(["good();", ""]);
  expect(quality[0]).toMatchObject({ description: "Bad . Why. Fix: How.", severity: "critical", location: { path } });
  for (const text of [toSarif(review), toRdjson(review)]) {
    expect(parseReport({ name: "own", text }).diagnostics[0]).toMatchObject({
      fromLine: 2,
      toLine: 3,
      severity: "high",
    });
  }
});

it("gives GitHub's code scanning a text and a true severity for each rule, and a hash to follow", () => {
  const grave = { ...own, category: "security", severity: "critical" };
  const { run } = exported(
    reviewWith({ findings: [grave, finding, { ...grave, severity: "low", fingerprint: "c3" }] }),
  );
  const rules = run.results.map(({ ruleId }) => run.tool.driver.rules.find(({ id }) => id === ruleId));
  expect(rules.map(({ properties }) => properties["security-severity"])).toEqual(["9.5", "8.0", "2.0"]);
  expect(rules[1]).toMatchObject({
    shortDescription: { text: "Bad " },
    fullDescription: { text: "Why." },
    help: { text: "How." },
  });
  expect(run.results[1].partialFingerprints.primaryLocationLineHash).toBe("a1:1");
});

it("exports a fix that spans files whole, or not at all", () => {
  const edits = [{ path: "b.ts", fromLine: 7, toLine: 7, quote: "old", replacement: "new" }];
  const { run, rdjson } = exported(reviewWith({ findings: [{ ...finding, edits }] }));
  expect([run.results[0].fixes[0].artifactChanges.length, rdjson[0].suggestions]).toEqual([2, undefined]);
});

it("escapes braces in SARIF, and says when lines are those of the old version", () => {
  const review = reviewWith({ findings: [{ ...own, title: "{0} is unused", side: "base" }] });
  expect(exported(review).run.results[0].message.text).toMatch(/^\{\{0\}\} is unused\nThis is about removed code/);
  expect(parseReport({ name: "own", text: toSarif(review) }).diagnostics[0].message).toMatch(/^\{0\} is unused/);
});

it("leaves a clean review empty", () => {
  expect(exported(reviewWith({}))).toMatchObject({
    run: { results: [], invocations: [{ executionSuccessful: true }] },
    rdjson: [],
    quality: [],
  });
});

it.each([
  [{ status: "incomplete", failures: ["timed out"], coverage: { files: [{ path, status: "unreviewed" }] } }, 2],
  [{ status: "incomplete", coverage: { files: [] } }, 1],
  [{ status: "unconfirmed" }, 1],
])("never lets a review that is not complete look clean (%#)", (more, count) => {
  const { run, rdjson, quality } = exported(reviewWith(more));
  expect(run.invocations[0].executionSuccessful).toBe(false);
  expect([run.results.length, rdjson.length, new Set(quality.map((each) => each.fingerprint)).size]).toEqual([
    count,
    count,
    count,
  ]);
  expect(quality[0]?.description).toContain(`The review is ${more.status}`);
});
