import type { Difference, Runs } from "./types.js";

export const sentenceOf = ({ call, before, after }: Pick<Difference, "call" | "before" | "after">): string =>
  `${call} ${before}, and now ${after}.`;

/** The script of a failing test's proof. */
export const testScript = (path: string, name: string): string => `Run ${path}\nTest: ${name}`;
export const testIn = (script: string) => /^Run (?<path>.+)\nTest: (?<name>.*)$/.exec(script)?.groups;

export const notRun = (what: string, why: string): string => `Not run: ${what} (${why}).`;

export const noRuns = (why: string): Runs => ({
  behaviour: [],
  findings: [],
  open: [],
  notes: [`No code was run: ${why}`],
  ran: [],
});
