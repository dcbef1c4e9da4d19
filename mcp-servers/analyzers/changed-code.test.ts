import { expect, it } from "vitest";
import { isAcknowledged, suppression } from "./changed-code.js";

it.each([
  "elapsed_nanoseconds = strat - end",
  "time.Sleep(time.Nanosecond)",
  "unit = TimeUnit.NANOSECONDS;",
  "if (noSecret) return;",
  "x = biome.offset",
  "def f(type: IgnoreRule, xs=[]):",
])("`%s` is no suppression", (line) => expect(suppression.test(line)).toBe(false));

it.each([
  ["# nosec B101", true],
  ["// NOLINTNEXTLINE(bugprone-*)", true],
  ["  {/* eslint-disable-next-line */}", true],
  ['@SuppressWarnings("unused")', true],
  ['[SuppressMessage("Style", "IDE0059")]', true],
  ["#[allow(unused)]", true],
  ["#pragma warning disable CS0168", true],
  ["go(); // eslint-disable-next-line", true],
  ["from a import (  # noqa: F401", true],
  ["def f():  # pylint: disable=unused-variable", true],
  ["import yaml  # type: ignore", false],
  ["import yaml  # noqa", false],
  ["@cache  # type: ignore[misc]", false],
  ["#include <a.h> // NOLINT", false],
])("`%s` answers for its own line, and for the next: %s", (mark, reaches) => {
  expect([1, 2, 3].map((line) => isAcknowledged([mark, "a", "b"], line))).toEqual([true, reaches, false]);
});
