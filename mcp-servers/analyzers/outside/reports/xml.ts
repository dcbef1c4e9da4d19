import type { XmlElement } from "@rgrove/parse-xml";
import { toolNames } from "../programs.js";
import { positive, type Report, severityOf } from "./types.js";

export const children = (parent: XmlElement, name?: string): XmlElement[] =>
  parent.children.filter((node): node is XmlElement => "children" in node && (!name || node.name === name));

export function readCheckstyle(root: XmlElement): Report {
  const files = children(root, "file");
  return {
    files: files.flatMap(({ attributes }) => attributes.name ?? []),
    diagnostics: files.flatMap((file) =>
      children(file, "error").map(({ attributes: { source, message = "", severity, line } }) => ({
        tool: source?.startsWith("eslint.")
          ? toolNames.eslint
          : source?.startsWith("ShellCheck.")
            ? toolNames.shellcheck
            : undefined,
        // In its other formats, and in its directives, ShellCheck leaves its name out.
        ruleId: source?.replace(/^ShellCheck\./, "") || "checkstyle",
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
