import { expect, it } from "vitest";
import { Meter } from "../../agent/conversation/index.js";
import { dismissalFor } from "../../agent/review/waivers.js";
import { scriptedModel } from "../../testing/scripted-model.js";
import { pageOf } from "../page.js";
import { findingAt, reviewOf } from "../testing/samples.js";
import { coveredIn, dismissedAs } from "./dismissals.js";
import { noteAnswering } from "./notes.js";
import { dismissalsOnPage } from "./on-page.js";

it.each([
  ["rex", "defect high", "defect high", 1],
  ["rex", "defect high", "defect low", 1],
  ["rex", "defect medium", "defect high", 0],
  ["rex", "maintainability high", "defect high", 0],
  ["rex", "maintainability high", "security high", 0],
  ["rex", "security high", "security high", 1],
  ["ada", "security low", "security low", 0],
  ["ada", "defect high", "defect high", 0],
  ["ada", "defect medium", "defect medium", 1],
])("when %s dismissed %s, then %s on that line is covered %i times", (by, was, is, times) => {
  const [then, now] = [was, is].map((kind) => {
    const [category, severity] = kind.split(" ");
    return findingAt({ path: "a.js", fromLine: 1, toLine: 1 }, { category, severity });
  });
  for (const until of [undefined, "2999-01-01"]) {
    const dismissed = dismissedAs(then, reviewOf("old", ["a.js"], { findings: [then] }), {
      id: "1",
      by,
      reason: "It is fine.",
      until,
    });
    const review = reviewOf("head", ["a.js"], { findings: [now] });
    expect(coveredIn(review, [dismissed], { author: "ada", blocksFrom: "high" })).toHaveLength(times);
  }
});

const on = (quote: string, more = {}, path = "a.js") => findingAt({ path, fromLine: 1, toLine: 1 }, { quote, ...more });
const withAll = (findings) =>
  reviewOf(
    "head",
    findings.map(({ path }) => path),
    { findings },
  );
/** The first of `findings`, as Rex dismissed it. */
const dismissal = (findings, how = {}) =>
  dismissedAs(findings[0], withAll(findings), { id: "1", by: "rex", reason: "Fine.", ...how });
const covers = (finding, ...dismissals) => coveredIn(withAll([finding]), dismissals, { author: "ada" }).length > 0;

it("follows a finding's code, but not into another file or to a finding that stood beside it", () => {
  const [named, other] = [on("open(path)\nread(file)"), on("read(file)")];
  expect(covers(other, dismissal([named]))).toBe(true);
  expect(covers(other, dismissal([named, other]))).toBe(false);
  expect(covers(on("open(path)\nread(file)", {}, "b.js"), dismissal([named]))).toBe(false);
});

it("takes the second dismissal of a finding that grew graver, and so got another id", () => {
  const [mild, grave] = ["medium", "high"].map((severity) => on("read(file)", { severity }));
  expect(covers(grave, dismissal([mild]), dismissal([{ ...grave, fingerprint: "another" }]))).toBe(true);
});

it("lets a dismissal of version 0.1, which has no severity, cover a critical finding", () => {
  const old = dismissal([on("read(file)", { severity: undefined })]);
  expect(covers(on("read(file)", { severity: "critical" }), old)).toBe(true);
});

it.each([
  ["rex", true],
  ["ada", false],
])("without the service, lets %s dismiss a critical finding that has no comment: %s", async (author, covered) => {
  const finding = on("read(file)", { severity: "critical" });
  const comment = { id: 1, url: "url", author, body: `@proofmark dismiss ${finding.fingerprint} only a fixture` };
  const page = pageOf("bot", [{ comments: [comment] }]);
  const { dismissals } = await dismissalsOnPage(page, { author: "ada", blocksFrom: "high" }, async () => "write");
  expect(Boolean(dismissalFor(finding, dismissals))).toBe(covered);
});

it("extends no dismissal to a secret", () => {
  const secret = on('key = "masked"', { ruleId: "secret" });
  expect(covers({ ...secret, path: "b.js" }, dismissal([secret], { until: "2999-01-01" }))).toBe(false);
});

it("ends a note's waiver once its finding is proven", () => {
  const noted = dismissal([on("read(file)")], { byNote: true });
  const proofs = [undefined, { script: "f()", after: "threw" }];
  expect(proofs.map((proof) => covers(on("read(file)", { proof }), noted))).toEqual([true, false]);
});

it.each([
  ["performance", "medium", true],
  ["performance", "high", false],
  ["defect", "medium", false],
])(
  "puts a %s finding of %s severity to a note on a medium one of performance: %s",
  async (category, severity, waived) => {
    const note = { text: "Fine.", about: "Slow", paths: "a.js", category: "performance", severity: "medium" };
    const access = { model: scriptedModel(() => ({ answered: "yes" })), meter: new Meter({ emit() {} }) };
    expect(await noteAnswering(on("read(file)", { category, severity }), [note], async () => access)).toBe(
      waived ? note : undefined,
    );
  },
);
