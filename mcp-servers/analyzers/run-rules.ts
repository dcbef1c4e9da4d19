import { defectRule } from "./defect-rule.js";

/** What a run proves by itself. They are here so that the registry knows them without the run server. */
export const runRules = {
  testFails: defectRule(
    "run/test-fails",
    "A test that passed now fails",
    "The project's own test passes before the change, and failed twice after it.",
    "Correct the code, or the test if the new behaviour is meant.",
  ),
  callBreaks: defectRule(
    "run/call-breaks",
    "A call that worked now fails",
    "Unchanged code makes this call. It returned before the change, and now raises an error or never ends.",
    "Accept this input again, or change the caller.",
  ),
};
