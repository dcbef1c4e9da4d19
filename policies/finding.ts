import { sha256, withoutSpace } from "../util/index.js";
import type { Proof } from "./proof.js";

export const scopes = ["diff", "file", "repo"] as const;

export const categories = ["defect", "performance", "security", "maintainability"] as const;
export type Category = (typeof categories)[number];

/** Most severe first. */
export const severities = ["critical", "high", "medium", "low"] as const;
export type Severity = (typeof severities)[number];

export const findingSources = ["rule", "analyzer", "model"] as const;

/** How sure the model must be of a claim, surest first. */
export const filterSettings = ["strict", "balanced", "thorough"] as const;
export type FilterSetting = (typeof filterSettings)[number];

/** Most severe first. */
export const bySeverity = (a: { severity: Severity }, b: { severity: Severity }): number =>
  severities.indexOf(a.severity) - severities.indexOf(b.severity);

export const atLeast = (severity: Severity, floor: Severity): boolean =>
  bySeverity({ severity }, { severity: floor }) <= 0;

export const oneLower = (severity: Severity): Severity => severities[severities.indexOf(severity) + 1] ?? "low";

export const barsApproval = ({ severity }: { severity: Severity }): boolean => atLeast(severity, "medium");

export const isGrave = ({ severity }: { severity: Severity }): boolean => atLeast(severity, "high");

/** A dismissal or a note covers its own kind of fault, at its severity or below. */
export const reaches = (
  { category, severity = "high" }: Partial<Pick<Finding, "category" | "severity">>,
  finding: Finding,
): boolean => (category ?? finding.category) === finding.category && atLeast(severity, finding.severity);

/** Lines of one file, counted from 1, both ends included. */
export interface Span {
  path: string;
  fromLine: number;
  toLine: number;
  /** Set when the lines are those of the base version. */
  side?: "base";
  /** In evidence: the same fault stands here too, so a fix must mend these lines as well. */
  alike?: true;
}

export const lineSpan = (path: string, line: number): Span => ({ path, fromLine: line, toLine: line });

export const widened = <At extends Span>(span: At, lines: number): At => ({
  ...span,
  fromLine: span.fromLine - lines,
  toLine: span.toLine + lines,
});

/** What a span covers of its file's lines. */
export const textAt = (lines: string[], { fromLine, toLine }: Omit<Span, "path">): string =>
  lines.slice(fromLine - 1, toLine).join("\n");

/** `3` or `3-5` */
export const lineNumbers = ({ fromLine, toLine }: Omit<Span, "path">): string =>
  fromLine === toLine ? `${fromLine}` : `${fromLine}-${toLine}`;

export const holdsLine = ({ fromLine, toLine }: Omit<Span, "path">, line: number): boolean =>
  fromLine <= line && line <= toLine;

export const overlaps = (a: Span, b: Span): boolean =>
  a.path === b.path && a.side === b.side && a.fromLine <= b.toLine && b.fromLine <= a.toLine;

/** `quote` is always copied from the snapshot by code, never written by a model. */
export interface Evidence extends Span {
  quote: string;
}

/** New text for some lines of head. `quote` is what they held when it was written. Empty text means that they go. */
export interface Edit extends Evidence {
  replacement: string;
}

export interface Finding extends Span {
  category: Category;
  severity: Severity;
  /** The context needed to see it. */
  scope: (typeof scopes)[number];
  /** `rule`: one of our checks or a team's; `analyzer`: an outside tool, report or build; `model`: the model's own. */
  source: (typeof findingSources)[number];
  title: string;
  why: string;
  fix: string;
  /** A checked replacement for the line range. Empty means that the lines go. */
  suggestion?: string;
  /** False when the suggestion applies and parses, but the analyzer behind the finding could not be run again. */
  reanalyzed?: boolean;
  /** The rest of a fix that spans several places. It is applied with `suggestion`, whole or not at all. */
  edits?: Edit[];
  /** What was checked of the suggestion, a few words each, for its label. */
  checked?: string[];
  /** The fault was there before the change. */
  predates?: true;
  /** The run that shows the fault. A later review has looked for it again once its `ran` holds all of `runs`. */
  proof?: Proof;
  /** The outside tool that reported it, and its page on the rule. */
  tool?: string;
  helpUrl?: string;
  ruleId?: string;
  /** Set when the lines are those of this earlier commit of the range, and not in head. */
  commit?: string;
  /** The enclosing function, which deviations can name. */
  symbol?: string;
  confidence: number;
  fingerprint: string;
  /** The first entry quotes the finding's own lines. */
  evidence: Evidence[];
  /** The model's objection to a proven finding. It never removes or lowers the finding. */
  disputed?: string;
  /** Why a finding is in `suppressed`. */
  waiver?: { kind: "deviation" | "dismissal"; rationale: string; owner: string; expires?: string };
}

export const fingerprintLength = 16;
/** The source of a pattern that matches a fingerprint. */
export const fingerprintPattern = String.raw`[\da-f]{${fingerprintLength}}`;

/**
 * Wording and line numbers shift between runs; the flagged code does not.
 * `occurrence` tells apart findings that are otherwise alike, such as two identical lines in one function.
 */
export function fingerprint(
  finding: Pick<Finding, "path" | "ruleId" | "symbol">,
  code: string,
  occurrence = 0,
): string {
  const parts = [finding.ruleId ?? "model", finding.path, finding.symbol ?? "", withoutSpace(code), occurrence];
  return sha256(parts).slice(0, fingerprintLength);
}

/** Another fault on a dismissed line needs a name of its own, to be posted and dismissed by. */
export const anotherThan = (finding: Finding): Finding => ({
  ...finding,
  fingerprint: fingerprint(finding, `another than ${finding.fingerprint}`),
});

export const byPlace = (a: Span, b: Span): number => a.path.localeCompare(b.path) || a.fromLine - b.fromLine;

export const bySeverityThenPlace = (a: Finding, b: Finding): number => bySeverity(a, b) || byPlace(a, b);

/** Whether a finding stands on these lines, or gives them as evidence. */
export const cites = (finding: Span & { evidence: Span[] }, span: Span): boolean =>
  [finding, ...finding.evidence].some((own) => overlaps(own, span));

/** The flagged code. */
export const quoteOf = ({ evidence }: Pick<Finding, "evidence">): string => evidence[0]?.quote ?? "";

export const hasFix = ({ suggestion }: Finding): boolean => suggestion !== undefined;

/** A finding's own place, and the others with the same fault. */
export const faultyPlaces = ({ evidence }: Finding): Evidence[] =>
  evidence.filter(({ alike }, index) => !index || alike);
