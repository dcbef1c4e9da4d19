import { isMasked } from "../../../mcp-servers/repo/index.js";
import type { Finding } from "../../../policies/index.js";
import { type FixOptions, fixGroup } from "./fix-group.js";
import { groupFindings } from "./groups.js";

/** A group costs about 500 tokens, and a whole review should take about 6,000. */
const defaultGroups = 3;

/**
 * Has the model explain the most severe findings and propose patches, which are offered only once checked.
 * Every finding comes back, in its place, with its severity and fingerprint. A `ModelError` is the caller's to handle.
 */
export async function explainAndFix(
  findings: Finding[],
  { maxGroups = defaultGroups, ...options }: FixOptions & { maxGroups?: number },
): Promise<Finding[]> {
  // Nothing can be patched in the base version, nor where a secret is hidden from the model.
  const open = findings.filter(
    ({ suggestion, side, evidence }) => suggestion === undefined && !side && !isMasked(evidence[0]?.quote ?? ""),
  );
  const results = new Map<Finding, Finding>();
  for (const group of groupFindings(open).slice(0, maxGroups)) {
    const fixed = await fixGroup(group, options);
    for (const [index, finding] of group.entries()) results.set(finding, fixed[index] ?? finding);
  }
  return findings.map((finding) => results.get(finding) ?? finding);
}
