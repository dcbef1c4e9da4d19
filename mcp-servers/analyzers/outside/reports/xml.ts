import type { XmlElement } from "@rgrove/parse-xml";
import type { Category } from "../../../../policies/index.js";
import { positive, type Report, severityOf, stepAt } from "./types.js";

const children = (parent: XmlElement, name: string) =>
  parent.children.filter((node): node is XmlElement => "name" in node && node.name === name);

/** With these cppcheck says that it gave up on a file. */
const gaveUp =
  /^(syntaxError|unknownMacro|preprocessorErrorDirective|noValidConfiguration|cppcheck(Error|Limit)|internal\w*Error)$/;
const cppcheckCategories: Record<string, Category> = { performance: "performance", style: "maintainability" };
const unescaped = (text = "") => text.replaceAll("\\012", "\n");

export function readCppcheck(results: XmlElement): Report {
  const report: Report = { diagnostics: [], failures: [] };
  const errors = [results, ...children(results, "errors")].flatMap((parent) => children(parent, "error"));
  for (const error of errors) {
    const { id = "cppcheck", severity = "", msg, verbose, cwe, file0 } = error.attributes;
    // Version 1 of the format has the place on the error itself.
    const [first = error.attributes, ...others] = children(error, "location").map((each) => each.attributes);
    if (gaveUp.test(id)) report.failures.push({ cause: unescaped(msg), path: file0 || first.file || undefined });
    // The rest is about the run itself: headers not found, checks not active.
    else if (severity !== "information" && severity !== "debug" && id !== "misra-config") {
      report.diagnostics.push({
        ruleId: id,
        message: unescaped(msg),
        severity: severityOf(severity),
        path: first.file || undefined,
        fromLine: positive(first.line),
        related: others.flatMap(({ file, line }) => stepAt(file, line)),
        category: cppcheckCategories[severity],
        cwe: positive(cwe),
        rule: { rationale: unescaped(verbose).replace(unescaped(msg), "") },
      });
    }
  }
  return report;
}

export function readCheckstyle(root: XmlElement): Report {
  const files = children(root, "file");
  return {
    diagnostics: files.flatMap((file) =>
      children(file, "error").map(({ attributes: { source, message = "", severity, line } }) => ({
        ruleId: source || "checkstyle",
        message,
        severity: severityOf(severity),
        path: file.attributes.name,
        fromLine: positive(line),
        category: source?.startsWith("com.puppycrawl.") ? "maintainability" : undefined,
      })),
    ),
    failures: [root, ...files].flatMap((parent) =>
      children(parent, "exception").map(({ text }) => ({ cause: text.trim(), path: parent.attributes.name })),
    ),
  };
}
