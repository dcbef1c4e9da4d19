import { isMasked } from "../../../mcp-servers/repo/index.js";
import { type Finding, hasFix, quoteOf } from "../../../policies/index.js";
import { fixGroup } from "./fix-group.js";
import { groupFindings } from "./groups.js";
import type { FixOptions } from "./options.js";

/** A group costs about 500 tokens, and a whole review should take about 6,000. */
const defaultGroups = 3;

/** Nothing can be patched in another version than head, nor where a secret is hidden from the model. */
export const awaitsPatch = (finding: Finding): boolean =>
  !hasFix(finding) && !finding.side && !finding.commit && !isMasked(quoteOf(finding));

/**
 * Has the model explain the most severe findings and propose patches, which are offered only once checked.
 * Every finding comes back, in its place, with its severity and fingerprint.
 * A bad reply costs only its own patch; it throws when the model is unavailable.
 */
export async function explainAndFix(
  findings: Finding[],
  { maxGroups = defaultGroups, ...options }: FixOptions & { maxGroups?: number },
): Promise<Finding[]> {
  const open = findings.filter(awaitsPatch);
  const results = new Map<Finding, Finding>();
  for (const group of groupFindings(open).slice(0, maxGroups)) {
    const fixed = await fixGroup(group, options);
    for (const [index, finding] of group.entries()) results.set(finding, fixed[index] ?? finding);
  }
  return findings.map((finding) => results.get(finding) ?? finding);
}
