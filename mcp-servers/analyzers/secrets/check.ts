import { lineSpan } from "../../../policies/index.js";
import { flatMapAsync } from "../../../util/index.js";
import { splitLines } from "../../repo/index.js";
import { isIssued, privateKey } from "../../repo/secrets/find.js";
import { mask } from "../../repo/secrets/mask.js";
import { freshLines, ruleCheck } from "../rule-check.js";
import { isInlineTest } from "./inline-tests.js";
import { secretRule } from "./rule.js";

/** Test code that its path does not put among the tests. */
const testFile = /\.(stories|cy|tftest|mocks?|fixtures?)\.\w+$|\.(bats|feature)$/;
/** The name right before the value says that it is made up. */
const madeUp =
  /(\b|_|(?<=[a-z])(?=[A-Z]))([eE]xample|EXAMPLE|[sS]ample|SAMPLE|[dD]ummy|DUMMY|[fF]ake|FAKE|[mM]ock|MOCK|[tT]est|TEST)(?![a-z])[\w:]*\W{1,6}$/;

export const secrets = ruleCheck(secretRule, ({ change }) =>
  flatMapAsync(change.files, async (file) => {
    if (!file.secrets.length || file.role === "vendored" || file.role === "lock") return [];
    // Masked lines all look alike, so a line that seems only moved may hold another secret.
    const fresh = freshLines(change, file);
    const text = (await change.head.read(file.path)) ?? "";
    const lines = splitLines(text);
    return file.secrets
      .filter(({ line, isNew }) => isNew || fresh.has(line))
      .flatMap(({ line, kind }) => {
        const isTest = file.role === "test" || testFile.test(file.path) || isInlineTest(text, line);
        if (isTest && !isIssued(kind)) return [];
        const isLocked = /BEGIN ENCRYPTED|Proc-Type: 4,ENCRYPTED/.test(lines.slice(Math.max(0, line - 5), line).join());
        const isDoubtful = isTest || isLocked || madeUp.test(lines[line - 1]?.split(mask)[0] ?? "");
        return {
          ...lineSpan(file.path, line),
          title: `${/^[aeiou]/i.test(kind) ? "An" : "A"} ${kind} is written into the repository`,
          severity: isIssued(kind) || kind === privateKey ? ("critical" as const) : ("high" as const),
          certainty:
            !isDoubtful && (file.role === "source" || isIssued(kind)) ? ("certain" as const) : ("lead" as const),
        };
      });
  }),
);
