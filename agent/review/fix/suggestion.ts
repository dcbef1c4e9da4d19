import type { LineEdit } from "../../../mcp-servers/analyzers/edits/types.js";
import { type Finding, textAt } from "../../../policies/index.js";
import { replacementLines } from "../../report/patch.js";

/**
 * A suggestion replaces exactly its finding's lines. So the patch sheds the lines that it leaves alone, and the
 * finding grows to hold the rest.
 */
export function withSuggestion(finding: Finding, patch: LineEdit, lines: string[]): Finding {
  let fromLine = Math.min(finding.fromLine, patch.fromLine);
  let toLine = Math.max(finding.toLine, patch.toLine);
  const patched = [
    ...lines.slice(fromLine - 1, patch.fromLine - 1),
    ...replacementLines(patch),
    ...lines.slice(patch.toLine, toLine),
  ];
  for (; fromLine < finding.fromLine && patched[0] === lines[fromLine - 1]; fromLine++) patched.shift();
  for (; toLine > finding.toLine && patched.at(-1) === lines[toLine - 1]; toLine--) patched.pop();

  const quote = textAt(lines, { fromLine, toLine });
  const widened = fromLine !== finding.fromLine || toLine !== finding.toLine;
  // Once widened, the earlier quote still shows which line is at fault.
  const evidence = [{ path: finding.path, fromLine, toLine, quote }, ...finding.evidence.slice(widened ? 0 : 1)];
  return { ...finding, fromLine, toLine, evidence, suggestion: patched.join("\n") };
}
