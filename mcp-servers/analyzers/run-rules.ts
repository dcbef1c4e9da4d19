import type { Rule } from "../../policies/index.js";

const proven = { category: "defect", severity: "high", certainty: "certain" } as const;

/** What a run proves by itself. They are here so that the registry knows them without the run server. */
export const runRules = {
  testFails: {
    ...proven,
    id: "run/test-fails",
    title: "A test that passed now fails",
    rationale: "The project's own test passes before the change, and failed twice after it.",
    remedy: "Correct the code, or the test if the new behaviour is meant.",
  },
  callBreaks: {
    ...proven,
    id: "run/call-breaks",
    title: "A call that worked now fails",
    rationale: "Unchanged code makes this call. It returned before the change, and now raises an error or never ends.",
    remedy: "Accept this input again, or change the caller.",
  },
} satisfies Record<string, Rule>;
