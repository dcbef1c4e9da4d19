import { byPlace, deviationFor, type Finding } from "../../policies/index.js";
import { groupBy, plural, someOf, uniqueBy } from "../../util/index.js";
import { roleOf } from "../repo/index.js";
import { placeKey } from "./build-finding.js";
import { rules } from "./cross-file/rules.js";
import { isLead } from "./results.js";
import { toFindings } from "./to-findings.js";
import type { CheckContext, Hit } from "./types.js";

const maxListed = 20;
/** A few uses of a removed name are each worth a comment at their line, since each may need its own replacement. */
const mostUsesApart = 5;

const inOrder = (a: Hit, b: Hit) =>
  Number(roleOf(a.path) !== "source") - Number(roleOf(b.path) !== "source") || byPlace(a, b);

const followsDeclaration = ({ rule, evidence }: Hit) =>
  [rules.brokenCall, rules.shiftedArguments, rules.typeError, rules.missingSymbol].includes(rule) && !!evidence;

function causeOf({ oncePer, path, title, evidence }: Hit, symbol: string | undefined) {
  if (oncePer === "file") return path;
  return oncePer ? symbol && [path, symbol, title] : evidence?.[0];
}

/**
 * The calls that one changed signature breaks become one hit, which stands on the first and lists the others. So do
 * the many uses of one removed name, and the hits that ask to be said once in a function or a file.
 * Places that a deviation covers stay apart from those that it does not, so that it waives no more than it names.
 */
export async function onePerCause(hits: Hit[], context: CheckContext): Promise<Hit[]> {
  const keys = new Map<Hit, string>();
  const joinable = hits.filter(
    (hit) => hit.oncePer === "file" || (!isLead(hit) && (hit.oncePer || followsDeclaration(hit))),
  );
  for (const hit of joinable.sort(inOrder)) {
    const [finding] = (await toFindings([hit], context)) as [Finding];
    const cause = causeOf(hit, finding.symbol);
    // What is said once in a file or function is waived once, whichever of its places the deviation was given for.
    const named = hit.oncePer ? { ...finding, fingerprint: "" } : finding;
    const deviation = deviationFor(named, context.policy.deviations, new Date());
    if (cause) keys.set(hit, JSON.stringify([hit.rule.id, cause, deviation]));
  }
  const joined = [...groupBy(keys.keys(), (hit) => keys.get(hit)).values()].flatMap((places): Hit | Hit[] => {
    if (places[0].rule === rules.missingSymbol && places.length <= mostUsesApart) return places;
    const [first, ...others] = uniqueBy(places, placeKey) as typeof places;
    if (!others.length) return first;
    const spans = others.map(({ path, fromLine, toLine }) => ({ path, fromLine, toLine }));
    // The other places of a small slip only show how often it is made. A fix need not mend them.
    if (first.oncePer === "file") return { ...first, evidence: spans };
    const listed = others.map(({ path, fromLine }) => `${path}:${fromLine}`);
    return {
      ...first,
      title: `${first.title} (and ${plural(others.length, "more place")})`,
      why: `${first.why ?? first.rule.rationale} The same holds at ${someOf(listed, maxListed)}.`,
      evidence: [...(first.evidence ?? []), ...spans.map((span) => ({ ...span, alike: true as const }))],
    };
  });
  return [...hits.filter((hit) => !keys.has(hit)), ...joined];
}
