import { lineSpan } from "../../../policies/index.js";
import { splitLines } from "../../repo/index.js";
import { duplicateImports, importedTwice } from "../bindings/broken-imports.js";
import { checkedRoles, faultAt, isExcused, syntaxErrors } from "../syntax/syntax-errors.js";
import type { CheckContext, Hit } from "../types.js";
import { faultLine, type Linter } from "./linters.js";
import { syntaxErrorIn, type Version } from "./versions.js";

/** The first syntax error of a file that parsed before. */
export async function brokenSyntax(
  linter: Linter,
  head: Version,
  base: Version | undefined,
  { change }: CheckContext,
): Promise<Hit[]> {
  const error = syntaxErrorIn(head);
  if (!error || syntaxErrorIn(base)) return [];
  const { file, text } = head;
  const lines = splitLines(text);
  const line = Math.min(faultLine(error), lines.length);
  const paths = await change.head.list();
  if (isExcused(file.path, text, line) || linter.isDialect({ path: file.path, text }, lines[line - 1] ?? "", paths))
    return [];
  const place = {
    ...lineSpan(file.path, line),
    evidence: error.lines.slice(0, -1).map((other) => lineSpan(file.path, other)),
  };
  const name = /`(.*)` has already been declared/.exec(error.text)?.[1];
  if (name && error.lines.every((each) => /^\s*import\b|^\s*[\w$ ]+,$/.test(lines[each - 1] ?? ""))) {
    return [{ ...place, rule: duplicateImports.rule, title: importedTwice(name, error.lines[0]) }];
  }
  const fault = faultAt(file.path, { line, cause: error.text });
  return checkedRoles.includes(file.role) ? [{ ...place, ...fault, rule: syntaxErrors.rule }] : [];
}
