import { expect, it } from "vitest";
import { markOf } from "../marker.js";
import { findingAt, reviewOf } from "../testing/samples.js";
import { coveredIn } from "./dismissals.js";

it.each([
  ["rex", "maintainability", "defect", 1],
  ["rex", "maintainability", "security", 0],
  ["rex", "security", "security", 1],
  ["ada", "security", "security", 0],
] as const)("when %s dismissed a %s finding, a %s finding on that line is covered %i times", (by, was, is, times) => {
  const [then, now] = [was, is].map((category) => findingAt({ path: "a.js", fromLine: 1, toLine: 1 }, { category }));
  const dismissed = { id: "1", mark: markOf(then), title: "", code: "", by, reason: "It is fine." };
  expect(coveredIn(reviewOf("head", ["a.js"], { findings: [now] }), [dismissed], "ada")).toHaveLength(times);
});
