import { type Evidence, type Finding, fingerprint, quoteOf, type Span, textAt } from "../../policies/index.js";
import { type Change, changedFile, inDiff, quotableIn, type Snapshot } from "../repo/index.js";

/** What a rule, an analyzer, a run or a model says. The rest of a finding is code's to add. */
export interface Draft extends Omit<Finding, "evidence" | "scope" | "symbol" | "fingerprint" | "commit"> {
  /** Where the lines are, if in neither base nor head. */
  commit?: Snapshot;
  /** Other lines that prove it, or that have the same fault. */
  evidence?: Span[];
  /** Set when the proof is the rest of the file, which no evidence can quote. */
  scope?: "file";
}

type FunctionAt = (span: Span) => Promise<string | undefined>;

const maxQuotedLines = { model: 30, program: 12 };
const maxEvidence = 50;

export const placeKey = ({ path, side, fromLine, toLine }: Span): string =>
  JSON.stringify([path, side, fromLine, toLine]);

/** Makes findings of one change: quotes their lines from the snapshots, and gives them their function, scope and fingerprint. */
export function findingBuilder(change: Change, functionAt: FunctionAt): (draft: Draft) => Promise<Finding> {
  async function quote(
    { path, fromLine, toLine: end, side, alike }: Span,
    most: number,
    commit?: Snapshot,
  ): Promise<Evidence> {
    const lines = await quotableIn(commit ?? change[side ?? "head"])(path);
    const toLine = Math.min(end, fromLine + most - 1);
    return {
      path,
      fromLine,
      toLine,
      ...(side && { side }),
      ...(alike && { alike }),
      quote: textAt(lines, { fromLine, toLine }),
    };
  }

  return async (draft) => {
    const byModel = draft.source === "model";
    const spans = [...new Map([draft, ...(draft.evidence ?? [])].map((span) => [placeKey(span), span])).values()];
    const most = maxQuotedLines[byModel ? "model" : "program"];
    const evidence = await Promise.all(spans.slice(0, maxEvidence).map((span) => quote(span, most, draft.commit)));
    const symbol = draft.commit ? undefined : await functionAt(draft);
    const finding = { ...draft, commit: draft.commit?.id, symbol, scope: scopeOf(draft, spans, change), evidence };
    const stated = Object.entries({ ...finding, fingerprint: fingerprintOf(finding) }).filter(
      ([, value]) => value !== undefined,
    );
    return Object.fromEntries(stated) as unknown as Finding;
  };
}

function fingerprintOf(finding: Omit<Finding, "fingerprint">, occurrence = 0): string {
  const { path, symbol, category, source } = finding;
  const code = quoteOf(finding);
  if (source !== "model") return fingerprint(finding, (finding.commit ?? "") + code, occurrence);
  // Models vary in where they end a range, far less in where they start it.
  const firstLine = code.trim().split("\n")[0] ?? "";
  const own = fingerprint({ path, symbol, ruleId: category === "security" ? "model/security" : undefined }, firstLine);
  return occurrence ? fingerprint(finding, own, occurrence) : own;
}

/** Tells apart, by their order, findings that are otherwise alike. */
export function withDistinctFingerprints(findings: Finding[]): Finding[] {
  const counts = new Map<string, number>();
  return findings.map((finding) => {
    const occurrence = counts.get(finding.fingerprint) ?? 0;
    counts.set(finding.fingerprint, occurrence + 1);
    return occurrence ? { ...finding, fingerprint: fingerprintOf(finding, occurrence) } : finding;
  });
}

function scopeOf(draft: Draft, spans: Span[], change: Change): Finding["scope"] {
  const file = changedFile(change, draft.path);
  if (!file || spans.some(({ path }) => path !== file.path && path !== file.oldPath)) return "repo";
  return spans.every((span) => inDiff(span, change)) ? (draft.scope ?? "diff") : "file";
}
