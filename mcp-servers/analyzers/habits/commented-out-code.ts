import { withoutSpace } from "../../../util/index.js";
import { type ChangedFile, isExample } from "../../repo/index.js";
import type { SourceFile } from "../../symbols/index.js";
import { eachSource, freshLines, type Remark, ruleCheck } from "../rule-check.js";

export const commentedOutCode = ruleCheck(
  {
    id: "commented-out-code",
    title: "Code was commented out with no reason given",
    category: "maintainability",
    severity: "low",
    rationale: "A reader cannot tell whether it was turned off for good, or for a test and then forgotten.",
    remedy: "Restore it or delete it; git keeps the old text. If it must stay, say why.",
  },
  // A sample shows its alternatives in comments.
  eachSource((source, file, { change }) =>
    isExample(file.path) ? [] : disabledRuns(source, file, freshLines(change, file)).slice(0, 2),
  ),
);

/** Whole runs of line comments in which every line is code that the change took out. */
function disabledRuns(source: SourceFile, file: ChangedFile, fresh: Map<number, string>): Remark[] {
  const commentAt = (line: number) =>
    source.codeOfLines(line).trim() ? undefined : /^\s*(?:\/\/|#)(.*)/.exec(source.textOfLines(line))?.[1];
  return file.hunks.flatMap(({ lines }) => {
    const removed = new Set(lines.filter(({ kind }) => kind === "-").map(({ text }) => withoutSpace(text)));
    return lines.flatMap(({ kind, newLine: fromLine }) => {
      if (
        kind !== "+" ||
        !fresh.has(fromLine) ||
        commentAt(fromLine) === undefined ||
        (fromLine > 1 && commentAt(fromLine - 1) !== undefined)
      )
        return [];
      const run: string[] = [];
      for (let text = commentAt(fromLine); text !== undefined; text = commentAt(fromLine + run.length)) run.push(text);
      const code = run.filter((text) => text.trim() && !/^\s*(\/\/|#)/.test(text));
      const telling = code.find((text) => /^\s*\w.*[(=;]/.test(text));
      if (!telling || !code.every((text) => removed.has(withoutSpace(text)))) return [];
      const title = `\`${telling.trim().slice(0, 50)}\` was commented out with no reason given`;
      return { path: file.path, fromLine, toLine: fromLine + run.length - 1, title };
    });
  });
}
