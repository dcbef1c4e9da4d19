import { inBatches } from "../../../util/index.js";
import type { Declaration } from "../../symbols/index.js";
import { combined, isLead } from "../results.js";
import type { Check, CheckContext, CheckResult, Hit } from "../types.js";
import { brokenImports } from "./files.js";
import { missingMethods, staleOverrides } from "./implementers.js";
import { certainty } from "./judge.js";
import { resolverWithLeftovers } from "./leftovers.js";
import { withoutHint } from "./nearest.js";
import { brokenNewCode } from "./new-code.js";
import { nowPackaged } from "./packaged.js";
import { brokenUses, type Scene, withdrawnImports } from "./references.js";
import { rules } from "./rules.js";
import { breakingLeftovers } from "./targets.js";
import { newTypeErrors } from "./type-errors.js";

/** Enough names to share a search, and few enough that what is found for them stays small. */
const namesAtOnce = 250;
const maxLeadsPerTitle = 3;

async function usersOf(scene: Scene, breaking: Declaration[]): Promise<Hit[]> {
  const hits: Hit[] = [];
  for (const batch of inBatches(breaking, namesAtOnce)) {
    scene.signal?.throwIfAborted();
    const checks = batch.flatMap((gone) => [brokenUses(scene, gone), staleOverrides(scene.resolver, gone)]);
    hits.push(...(await Promise.all(checks)).flat());
  }
  return hits;
}

async function brokenReferences({ change, symbols, signal }: CheckContext): Promise<CheckResult> {
  // A bare diff shows parts of files, and a declaration that is not shown would look removed.
  if (change.partial) return { hits: [] };
  const resolver = await resolverWithLeftovers(change, symbols);
  const scene: Scene = { resolver, change, signal };
  const [files, ...others] = await Promise.all([
    brokenImports(change, resolver),
    missingMethods(change, resolver),
    brokenNewCode(change, resolver, signal),
    withdrawnImports(scene),
    usersOf(scene, await breakingLeftovers(resolver)),
  ]);
  // Where a file's import is broken, so is each name that came through it.
  const follows = (hit: Hit) =>
    files.some(({ path, evidence }) => path === hit.path && evidence?.[0]?.path === hit.evidence?.[0]?.path);
  const packaged = await nowPackaged(change, resolver.workspace);
  const hits = [...files, ...others.flat().filter((hit) => !follows(hit))].map((hit) =>
    packaged.has(hit.evidence?.[0]?.path ?? "") ? { ...hit, certainty: certainty(false) } : hit,
  );
  return { hits };
}

const isBrokenCall = (hit: Hit) => hit.rule === rules.brokenCall && !isLead(hit);
const causeOf = ({ path, evidence }: Hit) => JSON.stringify([path, evidence?.[0]]);

/** One hit for a line and its cause, a certain one if there is any. A model's time is spent on a few leads of a kind. */
function distinct(hits: Hit[]): Hit[] {
  const places = new Set<string>();
  const causes = new Set(hits.filter(isBrokenCall).map(causeOf));
  const leads = new Map<string | undefined, number>();
  return hits
    .toSorted((a, b) => Number(isLead(a)) - Number(isLead(b)))
    .filter((hit) => {
      const { path, fromLine, rule, title } = hit;
      // The compiler puts its error on an argument's line, which need not be the call's.
      if (rule === rules.typeError && causes.has(causeOf(hit))) return false;
      const place = `${path} ${fromLine}`;
      // A method and the one that it overrides can both lead to the same line.
      const key = `${place} ${/(\w+)`[^`]*$/.exec(withoutHint(title ?? ""))?.[1] ?? title}`;
      if (places.has(key) || (rule === rules.typeError && places.has(place))) return false;
      places.add(key).add(place);
      if (isLead(hit)) leads.set(title, (leads.get(title) ?? 0) + 1);
      return !isLead(hit) || (leads.get(title) ?? 0) <= maxLeadsPerTitle;
    });
}

export const crossFileChecks: Check[] = [
  {
    name: "cross-file",
    rules: () => Object.values(rules),
    async run(context) {
      const result = combined(await Promise.all([brokenReferences(context), newTypeErrors(context)]));
      return { ...result, hits: distinct(result.hits) };
    },
  },
];
