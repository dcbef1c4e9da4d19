import { holdsLine } from "../../../policies/index.js";
import { isFixture, readLines } from "../../repo/index.js";
import { isFence } from "../edits/repair.js";
import { eachFile, freshLines, ruleCheck } from "../rule-check.js";

export const conflictMarker = /^(<{7}|>{7}) \S/m;

export const conflictMarkers = ruleCheck(
  {
    id: "conflict-marker",
    title: "A merge conflict was committed",
    category: "defect",
    severity: "high",
    rationale: "The file holds both sides of a conflict, with git's markers between them.",
    remedy: "Choose what stays, and delete the markers.",
  },
  eachFile(["source", "test", "docs", "lock", "generated"], async (file, { change, symbols }) => {
    const markers = [...freshLines(change, file)].filter(([, text]) => conflictMarker.test(text));
    if (!markers.length || isFixture(file.path) || /\.(snap|patch|diff|rej)$/.test(file.path)) return [];
    const lines = await readLines(change.head, file.path);
    const source = await symbols.file(file.path);
    // Docs and tests of tools that handle conflicts quote them.
    const isQuoted = (line: number) =>
      source
        ? !source.codeOfLines(line).trim() &&
          (file.role === "test" || !source.comments.some((comment) => holdsLine(source.spanOf(comment), line)))
        : file.role === "docs" && lines.slice(0, line).filter(isFence).length % 2 === 1;
    return markers.flatMap(([line, text], index) => {
      const [before, after] = [markers[index - 1], markers[index + 1]];
      if (isQuoted(line) || (text.startsWith(">") && before?.[1].startsWith("<"))) return [];
      const toLine = text.startsWith("<") && after?.[1].startsWith(">") ? after[0] : line;
      return {
        path: file.path,
        fromLine: line,
        toLine,
        title: `The conflict marker \`${text.trim().slice(0, 40)}\` was left in`,
      };
    });
  }),
);
