import { flatMapAsync } from "../../../util/index.js";
import {
  anyLetters,
  type Call,
  chainEndingAt,
  type Declaration,
  isPresent,
  type Misfit,
  meaningOf,
  type Occurrence,
  type Resolver,
  simpleTypeName,
  withReceiver,
} from "../../symbols/index.js";
import type { Hit } from "../types.js";
import { constructorsOf } from "./constructors.js";
import { mayFit, misfitAt, parametersFor } from "./fit.js";
import { certainty, describe, headerOf, labelOf, lineOf } from "./judge.js";
import type { NewCode } from "./new-code.js";
import { rules } from "./rules.js";
import { swapIn } from "./swaps.js";
import { isVisible } from "./targets.js";

/** Which of these lines are compiled is the build's business. */
const conditional = /^\s*#\s*(if|el|endif)|#\[cfg/m;

const isAsWritten = (declaration: Declaration): boolean =>
  !declaration.isWrapped &&
  !conditional.test(declaration.header) &&
  !declaration.file.facts.hidesParameters(declaration);

export function isUncountable(site: Occurrence, call: Call): boolean {
  const { name, file } = site;
  const { code, facts } = file;
  if (facts.overloads && facts.implicitMembers?.test(name)) return true;
  if ([...facts.self, ...facts.parent].includes(name)) return true;
  const text = call.arguments.map(({ start, end }) => code.slice(start, end)).join();
  return conditional.test(text) || facts.hidesArguments(text, call, site);
}

/** Empty when the name may also mean something out of view. */
async function allNamedAt(resolver: Resolver, site: Occurrence): Promise<Declaration[]> {
  const meaning = await meaningOf(resolver, site);
  return meaning.is === "declared" && !meaning.partial ? meaning.declarations : [];
}

interface Callees {
  types: Declaration[];
  callees: Declaration[];
}

/** All that a call can run, and the types that it makes. Both are empty when that is not known. */
export async function calleesOf(resolver: Resolver, site: Occurrence): Promise<Callees> {
  const named = await allNamedAt(resolver, site);
  const types = named.filter(({ kind }) => kind === "type");
  const constructors = await constructorsOf(resolver, types);
  if (types.length && !constructors.length) return { types: [], callees: [] };
  return { types, callees: [...named.filter((one) => !types.includes(one)), ...constructors] };
}

/** Those callees, when none of them fits. */
async function unfitCallees(resolver: Resolver, site: Occurrence, call: Call): Promise<Declaration[] | undefined> {
  const { types, callees } = await calleesOf(resolver, site);
  // A call that suits what the change took away is reported as that change's.
  if (!callees.length || callees.some((one) => mayFit(one, site))) return undefined;
  const live = callees.filter(isPresent);
  return live.length && (await canJudge(resolver, { types, callees: live }, site, call)) ? live : undefined;
}

/** Whether the callees take what they declare, and the call has no other way to make its types. */
export async function canJudge(resolver: Resolver, { types, callees }: Callees, site: Occurrence, call: Call) {
  if (types.length && !(await isOnlyWayToMake(resolver, types, site, call))) return false;
  return callees.every(isAsWritten);
}

/** Whether a type has no constructor but those that it declares. */
async function isOnlyWayToMake(resolver: Resolver, types: Declaration[], site: Occurrence, call: Call) {
  const { file, at } = site;
  const { constructs } = file.facts;
  if (!constructs || (constructs === "new" && !anyLetters(/\bnew\s+[\w.\\]*$/).test(file.codeBefore(at, 200))))
    return false;
  const { parents, partial } = await resolver.members.lineage(types);
  const hasOthers = (type: Declaration) => type.file.facts.hidesConstructors?.(type, call);
  return !(partial && file.facts.constructorName) && !parents.some(hasOthers);
}

/** Whether the call could be of another function of that name: an extension, or a method of another type than was inferred. */
export async function hasRival(
  { workspace }: Resolver,
  site: Occurrence,
  callees: Declaration[],
  differs = (_: Declaration) => true,
) {
  const { file, end, name } = site;
  const steps = chainEndingAt(file, end);
  const isPlain = steps.length <= 2 && steps.every((step) => step === steps.at(-1) || (!step.called && !step.indexed));
  const isExact = callees.every(({ owner, isConstructor }) => owner === undefined || isConstructor)
    ? file.facts.modules !== "namespace" || !file.facts.extensible
    : isPlain && !file.facts.extensible && (!file.facts.dynamic || file.facts.self.includes(steps[0]?.name ?? ""));
  if (isExact) return false;
  const others = (await workspace.declared(name, file)).filter(
    (one) => !callees.includes(one) && one.kind !== "type" && isVisible(one),
  );
  return others.some((one) => !one.parameters || (!misfitAt(one, site) && differs(one)));
}

type Problem = Omit<Hit, "path" | "fromLine" | "toLine">;

async function wrongCount({ quick, resolver }: NewCode, site: Occurrence, call: Call): Promise<Problem | undefined> {
  const { file, name } = site;
  const { facts } = file;
  if (!(await unfitCallees(quick, site, call))) return undefined;
  const callees = await unfitCallees(resolver, site, call);
  if (!callees || (await hasRival(resolver, site, callees))) return undefined;
  const gap = (one: Declaration) => Math.abs(parametersFor(one, site).length - call.arguments.length);
  const [closest] = callees.toSorted((a, b) => gap(a) - gap(b)) as [Declaration];
  const problem = misfitAt(closest, site) as Misfit;
  const isUntyped = [file, closest.file].some((one) => one.facts.ignoresMissing);
  if (isUntyped && problem.is === "missing") return undefined;
  const isTolerated = isUntyped || (!!facts.ignoresSurplus && problem.is === "surplus");
  // Where no `new` marks a constructor's call, a library's function or an `invoke` can have the type's name.
  const mayBeOther = !!facts.overloads && !!facts.trailingBlock && /^\p{Lu}/u.test(name);
  const others = callees.length > 1 ? ` None of its ${callees.length} signatures fits.` : "";
  return {
    rule: rules.wrongCall,
    title: `This call ${describe(problem, labelOf(closest), call, false)}`,
    why: `It is declared as \`${closest.definition.signature}\`.${others}`,
    certainty: certainty(!isTolerated && !mayBeOther),
    evidence: [headerOf(closest)],
  };
}

/** The swap in a call that has just one signature to go by. */
async function swapAt(resolver: Resolver, site: Occurrence, call: Call) {
  const live = (await allNamedAt(resolver, site)).filter(isPresent);
  const [callee, another] = live.filter((one) => mayFit(one, site));
  if (callee?.kind !== "function" || callee.isConstructor || another || !isAsWritten(callee)) return undefined;
  const swap = await swapIn(resolver, callee, site, call);
  return swap && { ...swap, callee };
}

async function wrongOrder({ quick, resolver }: NewCode, site: Occurrence, call: Call): Promise<Problem | undefined> {
  const swap = (await swapAt(quick, site, call)) && (await swapAt(resolver, site, call));
  if (!swap) return undefined;
  const { callee, wrong, other, sure } = swap;
  // A namesake with the same parameters, such as an interface's or a mock's, would refuse the call too.
  const typesOf = (one: Declaration) =>
    parametersFor(one, site)
      .map(({ type }) => simpleTypeName(type))
      .join();
  if (await hasRival(resolver, site, [callee], (one) => typesOf(one) !== typesOf(callee))) return undefined;
  const named = ({ parameter }: typeof wrong) => `\`${parameter.name || parameter.type}\``;
  return {
    rule: rules.wrongCall,
    title: `Argument ${wrong.place} has the type of ${named(other)}, but ${labelOf(callee)} takes ${named(wrong)} there`,
    why: `It is declared as \`${callee.definition.signature}\`, so arguments ${wrong.place} and ${other.place} seem to be swapped.`,
    certainty: certainty(sure),
    evidence: [headerOf(callee)],
  };
}

/** New and edited calls that fit none of the signatures of a function of the repository. */
export function wrongCalls(code: NewCode): Promise<Hit[]> {
  return flatMapAsync(code.calls, async (written): Promise<Hit[]> => {
    const { call, line, editedLine = line } = written;
    if (!call || isUncountable(written, call)) return [];
    const site = await withReceiver(code.quick, written);
    const problem = (await wrongCount(code, site, call)) ?? (await wrongOrder(code, site, call));
    return problem ? [{ ...lineOf(site), toLine: editedLine, ...problem }] : [];
  });
}
