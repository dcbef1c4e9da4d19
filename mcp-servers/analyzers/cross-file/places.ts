import { deviationFor, type Finding } from "../../../policies/index.js";
import { groupBy, plural } from "../../../util/index.js";
import { roleOf } from "../../repo/index.js";
import type { CheckContext, Hit } from "../types.js";
import { rules } from "./rules.js";

const maxListed = 20;

const followsSignature = ({ rule, certainty, evidence }: Hit) =>
  [rules.brokenCall, rules.shiftedArguments, rules.typeError].includes(rule) && certainty !== "lead" && !!evidence;

const inOrder = (a: Hit, b: Hit) =>
  Number(roleOf(a.path) !== "source") - Number(roleOf(b.path) !== "source") ||
  a.path.localeCompare(b.path) ||
  a.fromLine - b.fromLine;

/**
 * The calls that one changed signature breaks become one hit, which stands on the first and lists the others.
 * Places that a deviation covers stay apart from those that it does not, so that it waives no more than it names.
 */
export async function onePerSignature(hits: Hit[], { policy, symbols }: CheckContext): Promise<Hit[]> {
  const keys = new Map<Hit, string>();
  for (const hit of hits.filter(followsSignature).sort(inOrder)) {
    const symbol = (await symbols.enclosingFunction(hit.path, hit.fromLine))?.qualifiedName;
    const finding = { path: hit.path, ruleId: hit.rule.id, symbol } as Finding;
    keys.set(
      hit,
      JSON.stringify([hit.rule.id, hit.evidence?.[0], deviationFor(finding, policy.deviations, new Date())]),
    );
  }
  const joined = [...groupBy(keys.keys(), (hit) => keys.get(hit) ?? "").values()].map((places): Hit => {
    const [first, ...others] = places as [Hit, ...Hit[]];
    if (!others.length) return first;
    const listed = others.slice(0, maxListed).map(({ path, fromLine }) => `${path}:${fromLine}`);
    const more = others.length > maxListed ? ` and ${others.length - maxListed} more` : "";
    return {
      ...first,
      title: `${first.title} (and ${plural(others.length, "more place")})`,
      why: `${first.why ?? first.rule.rationale} The same holds at ${listed.join(", ")}${more}.`,
      evidence: [
        ...(first.evidence ?? []),
        ...others.map(({ path, fromLine, toLine }) => ({ path, fromLine, toLine, alike: true as const })),
      ],
    };
  });
  return [...hits.filter((hit) => !keys.has(hit)), ...joined];
}
