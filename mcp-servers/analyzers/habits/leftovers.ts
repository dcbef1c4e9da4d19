import { type ChangedFile, splitLines } from "../../repo/index.js";
import type { SourceFile } from "../../symbols/index.js";
import { isAcknowledged, withoutSpace } from "../changed-code.js";
import { eachFile, eachSource, freshLines, habit, isSample, lineOf, lineSpan, type Remark } from "./habit.js";

export const conflictMarkers = habit(
  {
    id: "conflict-marker",
    title: "A merge conflict was committed",
    category: "defect",
    severity: "high",
    rationale: "The file holds both sides of a conflict, with git's markers between them.",
    remedy: "Choose what stays, and delete the markers.",
  },
  eachFile(["source", "test", "docs", "lock", "generated"], async (file, { change, symbols }) => {
    const markers = [...freshLines(change, file)].filter(([, text]) => /^(<{7}|>{7}) \S/.test(text));
    if (!markers.length || /(^|\/)(fixtures|testdata)\/|\.(snap|patch|diff|rej)$/.test(file.path)) return [];
    const lines = splitLines((await change.head.read(file.path)) ?? "");
    const source = await symbols.file(file.path);
    // Docs and tests of tools that handle conflicts quote them.
    const isQuoted = (line: number) =>
      source
        ? !lineOf(source, line, "code").trim() &&
          (file.role === "test" ||
            !source.comments.some(({ start, end }) => source.lineAt(start) <= line && line <= source.lineAt(end)))
        : file.role === "docs" && lines.slice(0, line).filter((text) => /^\s*(```|~~~)/.test(text)).length % 2 === 1;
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

const printCall =
  /^\s*(console\.(?:log|debug|dir)|System\.(?:out|err)\.print(?:ln|f)?|Console\.WriteLine|fmt\.Print(?:ln|f)?|e?println!|p?print(?:ln|f|_r)?|puts|pp|std::c(?:out|err))\s*[( ]/;
const logCall =
  /^\s*(?:[\w$]+(?:\.|->|::))*_?(?:log|logger|logging|Log|Logger|LOG|LOGGER|slog|debugLogger)(?:\.|->|::)\w+\(|^\s*(?:\w+::)?(?:debug|info|warn)!\(/;
const debugWording =
  /["'`]\s*(\[?debug\b|dbg\b|(got |in |i am )?here\d*\W*["'`]|xxx|asdf|test\d*["'`]|(>>>|!!!|\?\?\?|@@@))/i;
/** Programs whose job is to print. */
const printsOnPurpose =
  /(^|\/)([\w-]*scripts?|cmd|cli|bin|tools|commands|eval|docs)\/|(^|\/)(main|cli|__main__|Program|build|setup)\.\w+$|\.config\./i;

export const debugOutput = habit(
  {
    id: "debug-output",
    title: "Debug output was left in",
    category: "maintainability",
    severity: "low",
    cwe: 489,
    rationale: "It prints for every user, with no level to turn it off, and can show data that the log would not.",
    remedy: "Delete it, or use the logger.",
  },
  eachSource((source, file, { change }) => {
    const fresh = freshLines(change, file);
    const added = [...fresh.keys()].filter((line) => printCall.test(lineOf(source, line, "code")));
    if (!added.length) return [];
    const [code, lines] = [splitLines(source.code), splitLines(source.text)];
    const linesWith = (call: RegExp) => code.flatMap((text, index) => (call.test(text) ? [index + 1] : []));
    const printed =
      linesWith(printCall).length > added.length ||
      file.hunks.some((hunk) => hunk.lines.some(({ kind, text }) => kind === "-" && printCall.test(text)));
    const isProgram =
      isSample(file.path) || printsOnPurpose.test(file.path) || /\b(main|Main)\s*\(|__main__|^#!/.test(source.text);
    const logs = linesWith(logCall);
    const left = added.filter((line) => {
      const text = lines[line - 1] ?? "";
      const within = source.functionAt(line)?.name ?? "";
      const guard = lines.slice(Math.max(0, line - 4), line - 1).join();
      if (
        isAcknowledged(lines, line) ||
        /print|log|dump|debug|show|display|usage|report/i.test(within) ||
        /\bif\b.*(debug|verbose|dev\b)/i.test(guard)
      )
        return false;
      if (debugWording.test(text)) return true;
      if (printed || isProgram) return false;
      return logs.length >= 2 || (added.length <= 2 && /^\s*console\.log/.test(text));
    });
    const [first, ...others] = left;
    if (!first) return [];
    const call = printCall.exec(code[first - 1] ?? "")?.[1];
    const title = `\`${call}\` ${logs.length >= 2 ? "prints where the rest of this file logs" : "looks like debug output"}`;
    const evidence = [...others.slice(0, 3), ...logs.slice(0, 2)].map((line) => lineSpan(file.path, line));
    return [{ ...lineSpan(file.path, first), title, evidence }];
  }),
);

export const commentedOutCode = habit(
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
    isSample(file.path) ? [] : disabledRuns(source, file, freshLines(change, file)).slice(0, 2),
  ),
);

/** Whole runs of line comments in which every line is code that the change took out. */
function disabledRuns(source: SourceFile, file: ChangedFile, fresh: Map<number, string>): Remark[] {
  const commentAt = (line: number) =>
    lineOf(source, line, "code").trim() ? undefined : /^\s*(?:\/\/|#)(.*)/.exec(lineOf(source, line))?.[1];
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
