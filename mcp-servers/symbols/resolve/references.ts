import { someAsync } from "../../../util/index.js";
import { type Declaration, isExported } from "../source/declarations.js";
import { exactMeanings } from "../typescript/index.js";
import { declarationsOf, type Meaning } from "./meaning.js";
import { meaningOf, type Occurrence, occurrencesOf } from "./occurrences.js";
import type { Resolver } from "./resolver.js";

export interface Reference extends Occurrence {
  /** False when only the name matches, since the receiver's type could not be worked out. */
  sure: boolean;
}

const maxFiles = 80;
const maxOccurrences = 600;

/** The same symbol, be it another overload, a prototype or the other side's version. */
export const sameSymbol = (a: Declaration, b: Declaration): boolean =>
  a.qualifiedName === b.qualifiedName &&
  a.namespace === b.namespace &&
  (a.file.path === b.file.path || (a.file.facts.modules !== "file" && isExported(a) && isExported(b)));

/** A call through a parent type or an interface can reach the target. */
async function reaches(resolver: Resolver, found: Declaration, target: Declaration): Promise<boolean> {
  if (sameSymbol(found, target) || (target.isConstructor && found.name === target.owner)) return true;
  if (found.owner === undefined || target.owner === undefined || found.name !== target.name) return false;
  const { implicitInterfaces } = found.file.facts;
  if (implicitInterfaces) return implicitInterfaces.asksFor(found, target);
  const { parents } = await resolver.members.lineage(await resolver.typeAround(target.file, target.nameAt));
  const implemented = target.parent?.written("bases").some((base) => base.includes(found.owner ?? ""));
  return !!implemented || parents.some(({ name }) => name === found.owner);
}

/** True, false, or undefined when it cannot be told. */
export async function refersTo(
  resolver: Resolver,
  meaning: Meaning,
  target: Declaration,
): Promise<boolean | undefined> {
  if (meaning.is === "unknown") return undefined;
  if (meaning.is === "variable")
    return meaning.binding.file.path === target.file.path && meaning.binding.at === target.start;
  const all = declarationsOf(meaning);
  // Where the nearest type has the member, a call does not go through its parents to another subclass.
  const nearest = all.filter((found) => found.owner === all[0]?.owner || sameSymbol(found, target));
  return someAsync(nearest, (found) => reaches(resolver, found, target));
}

/** Our own resolver answers first; the TypeScript compiler is loaded only for what it leaves open and `narrow` keeps. */
export async function meaningsOf(
  resolver: Resolver,
  occurrences: Occurrence[],
  signal?: AbortSignal,
  narrow?: (open: Occurrence[]) => Promise<Occurrence[]>,
): Promise<Meaning[]> {
  const meanings = await Promise.all(occurrences.map((found) => meaningOf(resolver, found)));
  const open = occurrences.filter((_, index) => meanings[index]?.is === "unknown");
  const exact = await exactMeanings(resolver, narrow ? await narrow(open) : open, signal);
  return occurrences.map((found, index) => exact.get(found) ?? (meanings[index] as Meaning));
}

export async function referencesTo(resolver: Resolver, target: Declaration, callsOnly: boolean, signal?: AbortSignal) {
  const { occurrences, unread } = await occurrencesOf(resolver.workspace, target, maxFiles);
  const wanted = occurrences.filter((found) => !found.file.inImport(found.at) && (!callsOnly || isCall(found)));
  const examined = wanted.slice(0, maxOccurrences);
  const meanings = await meaningsOf(resolver, examined, signal);
  const verdicts = await Promise.all(meanings.map((meaning) => refersTo(resolver, meaning, target)));
  const references = examined.flatMap((found, index): Reference[] =>
    verdicts[index] === false ? [] : [{ ...found, sure: verdicts[index] === true }],
  );
  return { references, cut: unread > 0 || wanted.length > examined.length };
}

const isCall = ({ call, file, at }: Occurrence) =>
  call !== undefined || (!!file.facts.elementsCall && file.code[at - 1] === "<");
