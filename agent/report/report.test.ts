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
    fc.property(hostile, (text) => !/[^\P{Cc}\n]|\u202e/u.test(formatReview(review(text), "text"))),
    { seed: 1, numRuns: 500 },
  );
});

test("no text can add HTML, a link, a mention, a command or a table cell to Markdown", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const markdown = formatReview(review(text), "markdown");
      const html = marked.parse(markdown);
      const prose = html.replace(/<code[^>]*>.*?<\/code>/gs, "");
      expect(prose).not.toMatch(/<(img|a|!--)\b|@all|&#64;all/);
      // GitLab reads commands from the raw text, outside fenced blocks.
      expect(markdown.replace(/^(`{3,})\w*\n.*?^\1$/gms, "")).not.toMatch(/^\/merge/m);
      expect(html.match(/<td>defect<\/td>/g)).toHaveLength(2);
    }),
    { seed: 1, numRuns: 1500 },
  );
});

test("a low finding gets its table row only, and unconfirmed claims stand apart", () => {
  const text = formatReview(
    review("x", {
      findings: [finding("grave", { why: "GRAVE-WHY" }), finding("slight", { severity: "low", why: "SLIGHT-WHY" })],
      unconfirmed: [finding("guess", { why: "GUESS-WHY" })],
    }),
    "text",
  );
  expect(text.match(/\w+-WHY/g)).toEqual(["GRAVE-WHY"]);
  expect(text).toMatch(/^2 +src\/slight\.ts +3 +defect +low +slight\n\nUnconfirmed claims.*\n.*\n\? +src\/guess\.ts/m);
  expect(text).toContain("INCOMPLETE");
});
