import { atLeast, overlaps } from "../../policies/index.js";
import { groupBy } from "../../util/index.js";
import type { Hit } from "./types.js";

/** What outside analyzers call our rules. A shared CWE covers the rest. */
const otherNames: Record<string, RegExp> = {
  "unused-import": /^F401$|unused-?(imports?|vars)/i,
  "unused-variable": /^F841$|unused-?(vars|variable|local)/i,
  "duplicate-key": /^F601$|dupe-keys/,
  "duplicate-import": /^build-error$/,
  "missing-import": /^F821$|no-undef$|^build-error$/,
  "syntax-error": /^E999$|syntax|^build-error$/i,
  "python/assert-tuple": /^F631$/,
  "python/bare-except": /^E722$/,
  "python/identity-with-literal": /^F632$/,
  "python/mutable-default": /^B006$/,
  "python/request-without-timeout": /^S113$/,
  "python/shell-concatenation": /^S60[25]$/,
  "python/breakpoint": /^T100$/,
  "python/blocking-in-async": /^ASYNC2/,
  "format-arguments": /^PLE120[56]$/,
  F821: /^F821$|^build-error$/,
  "js/nan-comparison": /use-isnan/,
  "js/typeof-typo": /valid-typeof/,
  "js/unreachable-code": /no-unreachable/,
  "js/return-in-finally": /no-unsafe-finally/,
  "js/constant-assigned": /no-const-assign|^build-error$/,
  "js/repeated-branch": /no-dupe-else-if|no-duplicate-case/,
  "js/constant-expression": /no-constant-binary/,
  "js/fresh-object-comparison": /no-constant-binary/,
  "js/negated-operand": /no-unsafe-negation/,
  "cross-file/unknown-name": /^build-error$|import\/(named|namespace|default)$/,
  "cross-file/unknown-file": /^build-error$|no-unresolved/,
  "cross-file/wrong-call": /^build-error$/,
  "c/use-after-free": /^(deallocuse|doubleFree)$/,
};

/** Drops a hit of ours that an outside analyzer reports too. Theirs stays, since an audit must find it. */
export function withoutEchoes(hits: Hit[]): Hit[] {
  const outside = groupBy(
    hits.filter(({ source, certainty }) => source === "analyzer" && certainty !== "lead"),
    ({ path }) => path,
  );
  const echoes = (own: Hit) => (other: Hit) =>
    overlaps(own, other) &&
    // Otherwise dropping ours could let a failing review pass.
    atLeast(severityOf(other), severityOf(own)) &&
    (otherNames[own.rule.id]?.test(other.rule.id) || (own.rule.cwe !== undefined && own.rule.cwe === other.rule.cwe));
  return hits.filter((hit) => hit.source === "analyzer" || !outside.get(hit.path)?.some(echoes(hit)));
}

const severityOf = (hit: Hit) => hit.severity ?? hit.rule.severity;
