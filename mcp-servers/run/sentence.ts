import type { Difference } from "./types.js";

export const sentenceOf = ({ call, before, after }: Pick<Difference, "call" | "before" | "after">): string =>
  `${call} ${before}, and now ${after}.`;

/** The script of a failing test's proof. */
export const testIn = (script: string) => /^Run (?<path>.+)\nTest: (?<name>.*)$/.exec(script)?.groups;
