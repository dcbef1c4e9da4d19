import { z } from "zod";
import { type Category, lineSpan, type Severity, type Span } from "../../../../policies/index.js";
import { mapValues } from "../../../../util/index.js";
import { isTool, toolNames } from "../programs.js";

/** A place between two characters: an offset in UTF-16 units, or a line and column, both counted from 1. */
export type Position = number | { line: number; column: number; unit: Unit };
export type Unit = "utf-8" | "utf-16" | "character";

export interface TextEdit {
  start: Position;
  end: Position;
  text: string;
}

/** What one outside tool said about one place, whatever format it said it in. */
export interface Diagnostic {
  /** Its name, where the report gives one. */
  tool?: string;
  ruleId: string;
  message: string;
  severity: Severity;
  /** The tool gave no level. */
  isUngraded?: boolean;
  /** As the tool wrote it; absent when it named no file. */
  path?: string;
  /** Absent when it concerns the whole file. */
  fromLine?: number;
  toLine?: number;
  /** From a tool that gives no line. */
  charOffset?: number;
  byteOffset?: number;
  /** Other steps on the way to the fault. */
  related?: Span[];
  category?: Category;
  cwe?: number;
  rule?: { title?: string; rationale?: string; remedy?: string };
  helpUrl?: string;
  /** What the tool says to do here, the edits to this file if it holds them to be safe, and the text that it read. */
  fix?: { words?: string; edits?: TextEdit[]; source?: string };
  /** The tool's own comparison with an earlier run calls it new. */
  isNew?: boolean;
  /** The tool was told to stay silent about it. */
  suppressed?: boolean;
}

export interface Report {
  diagnostics: Diagnostic[];
  /** Every file that the tool read, as it wrote them, where the format lists the clean ones too. */
  files?: string[];
  /** Why the run that wrote the report did not finish, for the whole of it or for one file. */
  failures: { cause: string; path?: string }[];
}

/** Turns the diagnostics with which a tool says that it could not read a file into failures. */
export function unreadAsFailures(report: Report, isUnread: (diagnostic: Diagnostic) => boolean): Report {
  const unread = report.diagnostics.filter(isUnread).map(({ message, path }) => ({ cause: message, path }));
  const diagnostics = report.diagnostics.filter((each) => !isUnread(each));
  return { ...report, diagnostics, failures: [...report.failures, ...unread] };
}

const levels: [Severity, RegExp][] = [
  ["critical", /^(critical|blocker|fatal)$/i],
  ["high", /^(error|high)$/i],
  ["low", /^(note|none|info|ignore|hint|low|minor|audit|style|performance|portability)$/i],
];

/** A level that we do not know counts as a warning, which still needs a person. */
export const severityOf = (level: string | null | undefined): Severity =>
  levels.find(([, words]) => words.test(level?.trim() ?? ""))?.[0] ?? "medium";

/** Ruff counts columns in characters, whatever its report's format lays down. */
export const unitOf = (tool: string | null | undefined, standard: Unit): Unit =>
  isTool(tool, toolNames.ruff) ? "character" : standard;

/** A line or a CWE number. Tools write 0, -1 or a word where there is none. */
export const positive = (value: unknown): number | undefined =>
  Number.isInteger(Number(value)) && Number(value) > 0 ? Number(value) : undefined;

/** An end is exclusive, so one in column 1 takes nothing from its line. */
export const lastLine = (fromLine: number | undefined, endLine?: number | null, endColumn?: number | null) =>
  fromLine && Math.max(fromLine, (endLine ?? 0) - (endColumn === 1 ? 1 : 0));

/** In most formats nearly every property may be left out, and tools written in Go put null there. */
export function optional<Shape extends Record<string, z.ZodType>>(shape: Shape) {
  const fields = mapValues<z.ZodType, z.ZodType>(shape, (field) => field.nullish());
  return z.object(fields as { [Key in keyof Shape]: z.ZodOptional<z.ZodNullable<Shape[Key]>> });
}

export function stepAt(path: string | null | undefined, line: unknown): Span[] {
  const at = positive(line);
  return path && at ? [lineSpan(path, at)] : [];
}
