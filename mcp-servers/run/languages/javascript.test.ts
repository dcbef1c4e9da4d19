import { expect, it } from "vitest";
import { javascript } from "./javascript.js";

it.each([
  ["a.test.ts", true],
  ["a.test.tsx", true],
  ["a.test.mjs", false],
])("Node's runner gets a loader for %s: %s", (path, isTyped) => {
  const test = { path, text: 'import { it } from "node:test";', names: [] };
  const command = javascript.tests.command(test, { installed: () => [], mounts: [] });
  expect(command?.includes("--import tsx")).toBe(isTyped);
});
