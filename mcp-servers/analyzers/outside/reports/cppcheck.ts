import type { XmlElement } from "@rgrove/parse-xml";
import { type Category, oneLower } from "../../../../policies/index.js";
import { toolNames } from "../programs.js";
import { type Diagnostic, positive, type Report, severityOf, stepAt, unreadAsFailures } from "./types.js";
import { children } from "./xml.js";

/** With these cppcheck says that it gave up on a file. */
const gaveUp =
  /^(syntaxError|unknownMacro|preprocessorErrorDirective|noValidConfiguration|cppcheck(Error|Limit)|internal\w*Error)$/;
/** With this its MISRA addon speaks of its own run. */
const misraSetup = "misra-config";
const categories: Record<string, Category> = { performance: "performance", style: "maintainability" };

/** Bytes that are not printable ASCII come in octal. */
const unescaped = (text = "") =>
  text.replace(/(\\[0-3][0-7]{2})+/g, (run) => {
    const octals = run.split("\\").slice(1);
    return Buffer.from(octals.map((octal) => Number.parseInt(octal, 8))).toString();
  });

/** Version 1 of the format holds errors and nothing else; later ones name their writer. */
export const isCppcheck = (root: XmlElement): boolean =>
  root.name === "results" &&
  (children(root, "cppcheck").length > 0 || children(root).every(({ name }) => /^errors?$/.test(name)));

export function readCppcheck(results: XmlElement): Report {
  const report: Report = { diagnostics: [], failures: [] };
  const errors = [results, ...children(results, "errors")].flatMap((parent) => children(parent, "error"));
  for (const error of errors) {
    const { id = "cppcheck", severity = "", msg, verbose, cwe, file0 } = error.attributes;
    // Version 1 has the place on the error itself.
    const [first = error.attributes, ...others] = children(error, "location").map((each) => each.attributes);
    const isAboutTheRun = severity === "information" || severity === "debug" || id === misraSetup;
    if (gaveUp.test(id)) report.failures.push({ cause: unescaped(msg), path: file0 || first.file || undefined });
    else if (!isAboutTheRun) {
      report.diagnostics.push({
        tool: toolNames.cppcheck,
        ruleId: id,
        message: unescaped(msg),
        severity: severityOf(severity),
        path: first.file || undefined,
        fromLine: positive(first.line),
        related: others.flatMap(({ file, line }) => stepAt(file, line)),
        category: categories[severity],
        cwe: positive(cwe),
        rule: { rationale: unescaped(verbose).replace(unescaped(msg), "") },
      });
    }
  }
  return report;
}

/**
 * Makes cppcheck's SARIF say what its XML says. There the place of the fault comes last, a file that it gave up on
 * is one more result, and everything with a CWE is a security fault of the next higher severity, even a matter of style.
 */
export function mendCppcheckSarif(report: Report): Report {
  const { diagnostics, failures } = unreadAsFailures(report, ({ ruleId }) => gaveUp.test(ruleId));
  const isFault = ({ ruleId, severity }: Diagnostic) => ruleId !== misraSetup && severity !== "low";
  const mended = diagnostics.filter(isFault).map(({ category, related = [], ...each }): Diagnostic => {
    const trace = [...stepAt(each.path, each.fromLine), ...related].reverse();
    const severity = category === "security" || each.severity === "medium" ? oneLower(each.severity) : each.severity;
    return { ...each, ...trace[0], related: trace.slice(1), severity };
  });
  return { diagnostics: mended, failures };
}
