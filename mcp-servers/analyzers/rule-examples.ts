import type { StructuralRule } from "./structural/rule-file.js";

export type Examples = StructuralRule["examples"];

/** One line for each example that a rule gets wrong. */
export const wrongAmong = (
  { invalid, valid }: Examples,
  isReported: (code: string, isValid: boolean) => unknown,
  label = "example",
) => [
  ...invalid.filter((code) => !isReported(code, false)).map((code) => `misses the invalid ${label}: ${code}`),
  ...valid.filter((code) => isReported(code, true)).map((code) => `matches the valid ${label}: ${code}`),
];
