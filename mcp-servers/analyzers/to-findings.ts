import { bySeverityThenPlace, type Finding } from "../../policies/index.js";
import { findingBuilder, placeKey, withDistinctFingerprints } from "./build-finding.js";
import { isLead, severityOf, titleOf } from "./results.js";
import type { CheckContext, Hit } from "./types.js";

/** A lead is an even bet until a model has judged it. */
const leadConfidence = 0.5;

/** One finding for each distinct hit, most severe first. A lead has a confidence below 1. */
export async function toFindings(hits: Hit[], { change, symbols }: CheckContext): Promise<Finding[]> {
  const build = findingBuilder(
    change,
    async ({ path, fromLine, side }) => (await symbols.enclosingFunction(path, fromLine, side))?.qualifiedName,
  );
  const findings: Finding[] = [];
  for (const hit of merged(hits).sort((a, b) => a.fromLine - b.fromLine || titleOf(a).localeCompare(titleOf(b)))) {
    const { rule, path, fromLine, toLine, side, scope, evidence, suggestion, edits, checked, tool, helpUrl } = hit;
    findings.push(
      await build({
        ...{ path, fromLine, toLine, side, scope, evidence, suggestion, edits, checked, tool, helpUrl },
        category: rule.category,
        severity: severityOf(hit),
        source: hit.source ?? "rule",
        title: titleOf(hit),
        why: hit.why ?? rule.rationale,
        fix: hit.fix ?? rule.remedy,
        ruleId: rule.id,
        commit: hit.commit,
        confidence: isLead(hit) ? leadConfidence : 1,
      }),
    );
  }
  return withDistinctFingerprints(findings).sort(bySeverityThenPlace);
}

/** Hits that say the same of the same lines become one, with all their evidence. A certain one wins over a lead. */
function merged(hits: Hit[]): Hit[] {
  const byClaim = new Map<string, Hit>();
  for (const hit of hits.toSorted((a, b) => Number(isLead(a)) - Number(isLead(b)))) {
    const key = JSON.stringify([hit.rule.id, placeKey(hit), titleOf(hit), hit.commit?.id]);
    const kept = byClaim.get(key);
    byClaim.set(key, kept ? { ...kept, evidence: [...(kept.evidence ?? []), ...(hit.evidence ?? [])] } : hit);
  }
  return [...byClaim.values()];
}
