import { addedLines, type Change, type ChangedFile, isAddedIn, linesOf, mayBeFixture } from "../../repo/index.js";
import {
  type Occurrence,
  occurrencesBetween,
  openerBefore,
  partner,
  Resolver,
  type SourceFile,
  Workspace,
} from "../../symbols/index.js";
import { typeCheckerMark } from "../changed-code.js";
import type { Hit } from "../types.js";
import { unknownFiles } from "./unknown-files.js";
import { unknownNames } from "./unknown-names.js";
import { unknownNamespaces } from "./unknown-namespaces.js";
import { wrongCalls } from "./wrong-calls.js";

/** One changed file, for the checks of what it newly refers to. */
export interface NewCode {
  file: SourceFile;
  changed: ChangedFile;
  /** Its text in base. */
  before: string;
  /** The words of code on added lines, outside imports. */
  words: Occurrence[];
  /** The calls among them, and older calls whose arguments were edited on a later line. */
  calls: (Occurrence & { editedLine?: number })[];
  isAdded(path: string, line: number): boolean;
  /** In all but a small repository this one makes no search, since nearly every reference is sound. */
  quick: Resolver;
  /** For what the quick one finds wrong. */
  resolver: Resolver;
}

const maxSearchedFiles = 200;

/** Such files are input for tests and generators, and are broken on purpose or until they are copied elsewhere. */
const specimenFolders = [
  /(^|\/)(tests?|spec)\/(?!java\/|kotlin\/)(.*\/)?(samples|resources|stubs|cases|data|ui|fail)\//i,
  // Fewer than where syntax is checked: a `scaffold` or `skeleton` folder often holds real code.
  /(?<!\b(src|app|components|pages)\/.*)\b(templates?(-[\w-]+)?|stubs|snippets)\//,
];
const isSpecimen = (path: string) => mayBeFixture(path) || specimenFolders.some((folder) => folder.test(path));

/** Code that expects a name to be missing or a call to fail, or that tells a type checker so. */
const expectsFailure = new RegExp(
  String.raw`(except|[rR]aises|raise_error|rescue|catch|suppress|expectException|toThrow).*\b(Import|ModuleNotFound|Attribute|Type|Argument(Count)?|NoMethod|Name|Load)Error\b|hasattr|respond_to\?|defined\?|_exists\(|existsSync|__has_include|import/no-unresolved|${typeCheckerMark}`,
);

const isExpected = (file: SourceFile, line: number) =>
  expectsFailure.test(file.textOfLines(line - 4, line + 6)) || file.text.includes("@ts-nocheck");

function wordsOn(file: SourceFile, lines: Iterable<number>): Occurrence[] {
  // What stands in an attribute or a template of code follows rules of its own.
  const foreign = [...file.code.matchAll(/#!?\[|\b(quote\w*!|macro_rules! \w+)\s*[({]/g)].map(
    ({ 0: start, index }) => ({
      start: index,
      end: partner(file.code, index + start.length - 1),
    }),
  );
  const isUse = ({ at }: Occurrence) =>
    file.code[at - 1] !== "#" &&
    !foreign.some(({ start, end }) => start < at && at < end) &&
    !file.followsFunctionKeyword(at);
  return [...lines].flatMap((line) => {
    const range = file.rangeOfLine(line);
    // Unlike `startOfLine`, this skips a comment that opens the line.
    return file.inImport(range.start + file.codeOfLines(line).search(/\S/))
      ? []
      : occurrencesBetween(file, range).filter(isUse);
  });
}

/** Calls that open on an untouched line and have an edit directly in their list of arguments. */
function editedCalls(file: SourceFile, changed: ChangedFile, added: Set<number>): NewCode["calls"] {
  const opened = new Map<number, number>();
  for (const { newLine } of linesOf(changed, "+", "-")) {
    if (added.has(newLine - 1)) continue;
    const open = openerBefore(file.code, file.rangeOfLine(newLine).start);
    if (file.code[open] === "(" && !added.has(file.lineAt(open))) opened.set(open, opened.get(open) ?? newLine);
  }
  const lines = new Set([...opened.keys()].map((open) => file.lineAt(open)));
  return wordsOn(file, lines).flatMap((word) =>
    opened.has(word.end) ? { ...word, editedLine: opened.get(word.end) } : [],
  );
}

/** Imports, qualified names and calls on added lines that nothing in the repository answers to. */
export async function brokenNewCode(change: Change, resolver: Resolver, signal?: AbortSignal): Promise<Hit[]> {
  const { snapshot, symbols, leftovers, deleted } = resolver.workspace;
  const quick = new Resolver(new Workspace(snapshot, symbols, leftovers, deleted));
  quick.workspace.searches = (await snapshot.list()).length <= maxSearchedFiles;
  const isAdded = isAddedIn(change);
  const hits: Hit[] = [];
  for (const changed of change.files) {
    const { path, oldPath, role, status } = changed;
    const isNew = status !== "deleted" && (changed.hunks.length || path !== oldPath);
    if (!isNew || !["source", "test"].includes(role) || isSpecimen(path)) continue;
    signal?.throwIfAborted();
    const file = await quick.workspace.file(path);
    if (!file) continue;
    const before = status === "added" ? "" : ((await change.base.read(oldPath)) ?? "");
    const lines = addedLines(changed);
    const words = wordsOn(file, lines);
    const calls = [...words.filter(({ call }) => call), ...editedCalls(file, changed, lines)];
    const code = { file, changed, before, words, calls, isAdded, quick, resolver };
    const found = (
      await Promise.all([unknownFiles, unknownNamespaces, unknownNames, wrongCalls].map((check) => check(code)))
    ).flat();
    hits.push(...found.filter(({ fromLine }) => !isExpected(file, fromLine)));
  }
  return hits;
}
