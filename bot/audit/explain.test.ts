import { expect, it } from "vitest";
import { groundsOf } from "./explain.js";

it.each([
  [{}, "none"],
  [{ model: "qwen" }, "qwen"],
  [{ model: "qwen", modelId: "abc", modelCheck: "passed" }, "qwen abc (first-use check: passed)"],
])("says of the model only what is known: %j", (provenance, text) => {
  expect(groundsOf({ provenance, reportHashes: {} }).model).toBe(text);
});
