import fc from "fast-check";
import { marked } from "marked";
import { expect, test } from "vitest";
import { formatReview } from "./index.js";

const finding = (text, more = {}) => ({
  path: `src/${text}.ts`,
  fromLine: 3,
  toLine: 3,
  category: "defect",
  severity: "high",
  scope: "diff",
  source: "model",
  title: text,
  why: text,
  fix: text,
  suggestion: text,
  confidence: 0.9,
  fingerprint: "f",
  evidence: [{ path: `src/${text}.ts`, fromLine: 3, toLine: 3, quote: text }],
  checked: [text],
  tool: text,
  helpUrl: text,
  proof: { script: text, before: text, after: text },
  edits: [{ path: text, fromLine: 1, toLine: 1, quote: text, replacement: `${text}!` }],
  ...more,
});
const review = (text, more = {}) => ({
  status: "incomplete",
  verdict: "needs-human",
  summary: text,
  findings: [finding(text)],
  unconfirmed: [finding(text)],
  suppressed: [],
  preExisting: [],
  affects: [],
  coverage: { files: [{ path: text, status: "unreviewed", reason: text }] },
  failures: [text],
  notes: [text],
  usage: { modelCalls: 1, promptTokens: 10, cachedTokens: 4, outputTokens: 2, toolCalls: 0 },
  provenance: { base: "a", head: "b", model: text, version: "0" },
  ...more,
});

const hostile = fc
  .array(
    fc.constantFrom(
      ...[
        "`",
        "``",
        "```",
        "\n",
        "\r",
        " ",
        "\\",
        "|",
        "$",
        "x",
        "~~~",
        "    ",
        "/merge",
        "@all",
        "<img src=x>",
        "<!--",
        "![a](http://e.test/a)",
      ],
      ...[
        "[a](b)",
        "http://e.test",
        "www.e.test",
        "\x1b[2J",
        "\x1b]8;;http://e.test\x07",
        "\x9b",
        "\u202e",
        "&#64;all",
      ],
    ),
    { minLength: 1, maxLength: 8 },
  )
  .map((parts) => parts.join(""));

test("no text can put a control character on the terminal", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const full = review(text, {
        scope: { text, leftOut: [text] },
        walkthrough: [{ paths: [text], text }],
        behaviour: [{ path: text, call: text, before: text, after: text }],
        intent: { matches: "no", note: text },
        leads: [finding(text)],
        since: { fixed: [finding(text)], dropped: [], unchecked: [], new: [] },
        coverage: { files: ["reviewed", "skipped"].map((status) => ({ path: text, status, reason: text })) },
      });
      return !/[^\P{Cc}\n]|\u202e/u.test(formatReview(full, "text") + formatReview(full, "line"));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("no text can add HTML, a link, a mention, a command or a table cell to Markdown", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const markdown = formatReview(review(text), "markdown");
      const html = marked.parse(markdown);
      const words = html.replace(/<code[^>]*>.*?<\/code>/gs, "");
      expect(words).not.toMatch(/<(img|a|!--)\b|@all|&#64;all/);
      // GitLab reads commands from the raw text, outside fenced blocks.
      expect(markdown.replace(/^(`{3,})\w*\n.*?^\1$/gms, "")).not.toMatch(/^\/merge/m);
      expect(html.match(/<td>defect<\/td>/g)).toHaveLength(1);
    }),
    { seed: 1, numRuns: 1500 },
  );
});

const plain = { proof: undefined, edits: undefined, suggestion: undefined, tool: undefined, helpUrl: undefined };
const finished = (more = {}) =>
  review("x", {
    ...{ status: "complete", findings: [], unconfirmed: [], failures: [], notes: [] },
    scope: { text: "the staged changes", leftOut: [] },
    coverage: { files: ["a.py", "b.py"].map((path) => ({ path, status: "reviewed" })) },
    provenance: {},
    ...more,
  });

test("findings, claims and leads carry one run of numbers, and many low findings get a line each", () => {
  const slight = [1, 2, 3].map((n) => finding(`slight${n}`, { ...plain, severity: "low", why: "SLIGHT-WHY" }));
  const text = formatReview(
    finished({
      findings: [finding("grave", { ...plain, why: "GRAVE-WHY" }), ...slight],
      late: [finding("late", plain)],
      unconfirmed: [finding("guess", { ...plain, why: "GUESS-WHY" })],
      leads: [finding("lead", plain)],
    }),
    "text",
  );
  expect(text.match(/\w+-WHY/g)).toEqual(["GRAVE-WHY"]);
  expect(text.match(/^\d\. .*/gm)).toEqual([
    "1. HIGH grave",
    ...[1, 2, 3].map((n) => `${n + 1}. low     src/slight${n}.ts:3  slight${n}`),
    "5. high    src/late.ts:3  late",
    "6. high    src/guess.ts:3  guess",
    "7. high    src/lead.ts:3  lead",
  ]);
  expect(text).toContain("4 findings to fix.");
  expect(text).not.toContain("Needs a person");
});

test("a clean run is one line, and an empty change or an unread one is no pass", () => {
  const text = (more) => formatReview(finished(more), "text");
  expect(text({})).toBe("No findings in the staged changes: 2 files, no model.");
  expect(text({ verdict: "approve", provenance: { model: "m" } })).toBe("Approved the staged changes: 2 files.");
  expect(text({ coverage: { files: [] } })).toBe("Nothing was reviewed: no change in the staged changes.");
  expect(text({ coverage: { files: [{ path: "a", status: "skipped", reason: "binary" }] } })).toMatch(
    /No file was read/,
  );
  expect(text({ provenance: { model: "m" } })).toContain("Needs a person.");
  expect(text({ status: "incomplete" })).toContain("INCOMPLETE");
});

test.each([80, 100])("at %i columns all fits, and a place stays whole", (width) => {
  const words = "a sentence that goes on for some time ".repeat(5).trim();
  const path = "packages/storefront/src/components/checkout/summary/totals.ts";
  const evidence = [{ path, fromLine: 3, toLine: 3, quote: words }];
  const long = finding(words, { path, evidence, edits: [], helpUrl: "https://example.com/rule", tool: "lint" });
  const call = { path: "a.py", call: "shipping_cents(5000)", before: "returned 0", after: "returns 490" };
  const more = { findings: [long], leads: [{ ...long }], behaviour: [call], notes: [words] };
  const text = formatReview(finished({ ...more, walkthrough: [{ paths: [path], text: words }] }), "text", { width });
  expect(text.split("\n").filter((line) => line.length > width)).toEqual([]);
  expect(text.split(`${path}:3`)).toHaveLength(3);
  expect(text).toContain("shipping_cents(5000) returned 0, and now returns 490.");
  expect(text).toMatch(
    /What it does.*from\s+lint.*Proof, by running.*example\.com\/rule\n +Patch \(checked: a sentence/s,
  );
});

test("--format line gives a place that an editor can open from the reader's folder, and shows a failure", () => {
  const findings = [finding("a", { evidence: [{ quote: "\t\tf()" }] })];
  expect(formatReview(finished({ findings }), "line", { folder: "docs" })).toBe("../src/a.ts:3:3: high: a");
  expect(formatReview(finished({ status: "incomplete", failures: ["no model"] }), "line")).toMatch(
    /incomplete: no model$/,
  );
});

test("a patch in Markdown shows the blank line that it replaces", () => {
  const evidence = [{ path: "src/a.ts", fromLine: 3, toLine: 3, quote: "" }];
  const findings = [finding("a", { ...plain, evidence, suggestion: "close();" })];
  expect(formatReview(review("a", { findings }), "markdown")).toContain("```diff\n-\n+close();\n```");
});
