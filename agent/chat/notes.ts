import { type Change, fileRoles, maskSecrets, numberedLine, readableFiles } from "../../mcp-servers/repo/index.js";
import type { Finding, Span } from "../../policies/index.js";
import { unique } from "../../util/index.js";
import { named } from "../conversation/index.js";
import { tailsOf } from "../conversation/seen.js";
import { estimateTokens } from "../model/index.js";
import { placeOf } from "../report/index.js";
import { byPathThenLine, excerptsText } from "../review/excerpt.js";
import { pathsOf, planUnits, spansOf, touches, type Unit } from "../review/plan.js";
import { intentText } from "../review/preface.js";
import type { Tools } from "../tools/index.js";
import type { Note } from "./types.js";

const mostWidened = 20;
const longestQuote = 15;

export const plainNote = (text: string): Note => ({ text: maskSecrets(text), shown: [] });

/** The leading items whose sizes add up to `tokens` at most. One that is too large does not keep out the next. */
export function fitting<T>(items: T[], tokens: number, sizeOf: (item: T) => number): T[] {
  let left = tokens;
  return items.filter((item) => {
    const size = sizeOf(item);
    if (size > left) return false;
    left -= size;
    return true;
  });
}

/** As much of the change as fits in `tokens`: the hunks at `first`, then the riskiest. Other files are named. */
export async function changeNote(change: Change, tools: Tools, tokens: number, first: Span[] = []): Promise<Note> {
  const listed = (paths: string[]) => fitting(paths, tokens / 8, (path) => estimateTokens(path) + 1);
  const list = (paths: string[]) => `${listed(paths).join("\n")}${listed(paths).length < paths.length ? "\n…" : ""}`;
  if (!change.files.length) {
    const paths = (await change.head.list()).toSorted((a, b) => a.split("/").length - b.split("/").length);
    return { text: `Nothing has changed. The repository's files:\n${list(paths)}`, shown: listed(paths).map(named) };
  }

  const intent = maskSecrets(intentText(change)).slice(0, tokens / 2);
  const room = tokens * 0.85 - estimateTokens(intent);
  const files = readableFiles(change);
  const units = await planUnits(change, files, { tools, budget: room / 2, widen: files.length <= mostWidened });
  const isFirst = (unit: Unit) => Number(first.some((span) => touches(unit, span)));
  const ranked = units.toSorted((a, b) => isFirst(b) - isFirst(a));
  const taken = fitting(ranked, room, (unit) => unit.tokens);

  const unshown = units.filter((unit) => !taken.includes(unit)).flatMap(pathsOf);
  const rest = unique([...unshown, ...change.files.flatMap((file) => (files.includes(file) ? [] : file.path))]);
  const excerpts = taken
    .flatMap((unit) => unit.excerpts)
    .sort((a, b) => fileRoles.indexOf(a.file.role) - fileRoles.indexOf(b.file.role) || byPathThenLine(a, b));
  return {
    text: [intent, excerptsText(excerpts), rest.length && `More changes, not shown, are in:\n${list(rest)}`]
      .filter(Boolean)
      .join("\n\n"),
    shown: [...taken.flatMap(spansOf), ...listed(rest).map(named)],
  };
}

export const findingLine = (label: string, finding: Finding): Note => ({
  text: `${label}: ${placeOf(finding)} ${finding.severity} ${finding.category}: ${finding.title}`,
  shown: [named(finding.path)],
  finding: { label, fingerprint: finding.fingerprint },
});

/** All that the review said about a finding, with its evidence. */
export function findingNote(label: string, finding: Finding): Note {
  const quotes = finding.evidence.map(({ quote, ...span }) => {
    const lines = quote.split("\n").slice(0, longestQuote);
    const code = lines.map((text, index) =>
      numberedLine({ kind: span.side ? "-" : " ", text, newLine: span.fromLine + index }),
    );
    return { text: `# ${span.path}\n${code.join("\n")}`, span: { ...span, toLine: span.fromLine + lines.length - 1 } };
  });
  const line = findingLine(label, finding);
  const said = `${line.text}\nWhy: ${finding.why}\nFix: ${finding.fix}`;
  return { ...line, text: [said, ...quotes.map(({ text }) => text)].join("\n"), shown: quotes.map(({ span }) => span) };
}

/** The fingerprints of the findings that an answer takes back, by their numbers, in a line of its own. */
export function withdrawnIn(answer: string, notes: Note[]): string[] {
  // Only the list that opens the line: a reason after it may cite lines, or name a finding that stands.
  const list = /^\W*withdrawn\W*:((?:[\d ,#*`&]|and|findings?)*)/im.exec(answer)?.[1];
  const numbers: string[] = list?.match(/\d+/g) ?? [];
  return unique(
    notes.flatMap(({ finding }) =>
      finding && numbers.includes(/\d+/.exec(finding.label)?.[0] ?? "") ? finding.fingerprint : [],
    ),
  );
}

/** The files that a text names, by their path or the end of it. */
export function filesNamedIn(text: string, paths: string[]): string[] {
  const words = new Set(text.match(/[\p{L}\d_./@+-]*[\p{L}\d]/gu)?.map((word) => word.replace(/^\.\//, "")));
  return paths.filter((path) => [path, ...tailsOf(path)].some((tail) => words.has(tail))).slice(0, 10);
}
