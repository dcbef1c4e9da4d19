import { type Finding, ruleIdOf, type Span } from "../../../policies/index.js";
import type { Review } from "../../review/types.js";
import { patchOf } from "../patch.js";
import { findingsWithGaps, levelOf, messageFor, relatedTo } from "./entries.js";

const levels = ["ERROR", "WARNING", "INFO"];

/** Without columns, a range takes in its last line. */
const rangeOf = ({ fromLine, toLine }: Span) => ({ start: { line: fromLine }, end: { line: toLine } });
const locationOf = (span: Span) => ({ path: span.path, range: rangeOf(span) });

/** A diagnostic can change only its own file, and a part of a fix is no fix. */
function suggestionsOf(finding: Finding) {
  const [own, other] = patchOf(finding);
  return own && !other ? [{ range: rangeOf(own), text: own.replacement }] : undefined;
}

/** reviewdog's diagnostic format. */
export function toRdjson(review: Review): string {
  const diagnostics = findingsWithGaps(review).map((finding) => ({
    message: messageFor(finding),
    location: locationOf(finding),
    severity: levels[levelOf(finding.severity)],
    code: { value: ruleIdOf(finding) },
    suggestions: suggestionsOf(finding),
    related_locations: relatedTo(finding).map((span) => ({ location: locationOf(span) })),
  }));
  return JSON.stringify({ source: { name: "proofmark" }, diagnostics }, null, 2);
}
