import { flatMapAsync, groupBy, someAsync } from "../../../util/index.js";
import type { Change, ChangedFile } from "../../repo/index.js";
import {
  type Declaration,
  implicitField,
  isLeftover,
  isPresent,
  isTranslatedFor,
  type Resolver,
  sameSymbol,
} from "../../symbols/index.js";
import { isTouched } from "../changed-code.js";
import type { Hit } from "../types.js";
import { arity, parametersFor, takeAlike } from "./fit.js";
import { certainty, headerOf, labelOf, lineOf } from "./judge.js";
import { rules } from "./rules.js";
import { subtypesOf } from "./subtypes.js";
import { overrides, universal } from "./targets.js";

const isInterface = (type: Declaration) => !!type.file.facts.isInterface?.(type);

/** A member that every concrete subtype has to supply. */
function isRequired(member: Declaration): boolean {
  const { file, parent, prefix, kind, nameAt, name, body } = member;
  if (!parent || !name || member.isConstructor || kind === "type" || kind === "constant") return false;
  if (/\babstract(method)?\b/.test(prefix) || file.facts.isPureVirtual?.(member)) return true;
  if (!isInterface(parent) || /\b(static|default|optional)\b/.test(prefix) || file.code[nameAt + name.length] === "?")
    return false;
  return kind === "function" ? !body : !!file.facts.requiresField?.(member);
}

const isAbstract = (type: Declaration) =>
  isInterface(type) ||
  /\babstract\s/.test(type.prefix) ||
  !!type.file.facts.neverMade?.test(type.prefix) ||
  type.members.some(isRequired);

/** Whether a method can stand for another, going by the number of parameters. */
function canReplace(method: Declaration, wanted: Declaration): boolean {
  const { overrideTakes } = method.file.facts;
  if (method.kind !== "function" || wanted.kind !== "function" || overrideTakes === "any") return true;
  if (overrideTakes === "same") return takeAlike(method, wanted);
  const demanded = parametersFor(method).filter(({ optional, role }) => !optional && role === "plain").length;
  const takesAll = arity(method) >= arity(wanted) || demanded < arity(method);
  return demanded <= arity(wanted) && (overrideTakes === "fewer" || takesAll);
}

async function membersNamed(resolver: Resolver, types: Declaration[], name: string): Promise<Declaration[]> {
  const all = await flatMapAsync(types, (type) =>
    type.shape.kind === "block" ? type.members.filter((one) => one.name === name) : resolver.members.own(type, name),
  );
  return all.filter(isPresent);
}

/** What the language gives every object, or every enum, is enough for an interface. */
function isGiven({ file: { facts }, isEnum }: Declaration, { name, parent }: Declaration): boolean {
  const isImplicit = !facts.traits && !!facts.implicitMembers?.test(name);
  return isImplicit && (isEnum || universal.test(name)) && !!parent && isInterface(parent);
}

const mismatch = (method: Declaration, wanted: Declaration) =>
  `${labelOf(method)} no longer matches ${labelOf(wanted)}`;

async function missingIn(
  resolver: Resolver,
  type: Declaration,
  wanted: Declaration,
  formerly: Declaration[],
): Promise<Hit[]> {
  const { file } = type;
  const { implicitInterfaces, unmarkedAbstract, generates: generators, dynamic } = file.facts;
  if (isAbstract(type) || isGiven(type, wanted)) return [];
  const whole =
    type.shape.kind === "block" && file.facts.extensionBlocks ? await resolver.typeAround(file, type.nameAt) : [type];
  // What a library's type has is out of view.
  if (!whole.length) return [];
  const { parents, partial } =
    type.shape.kind === "block" && !file.facts.extensionBlocks
      ? { parents: [type], partial: false }
      : await resolver.members.lineage(await resolver.members.partsOf(whole));
  // Where no type names its interfaces, one that embeds an interface has all its methods.
  const supplied = async ({ name }: Declaration) =>
    (await membersNamed(resolver, parents, name)).filter((one) => !isRequired(one) || implicitInterfaces);
  const own = await supplied(wanted);
  if (
    own.some((one) => canReplace(one, wanted)) ||
    parents.some((one) => one.shape.kind === "type" && implicitField(one, wanted.name))
  )
    return [];
  // With no word for an abstract class, one that lacked a method before was never made.
  if (unmarkedAbstract && (await Promise.all(formerly.map(supplied))).some((found) => !found.length)) return [];
  const stale = own.find((one) => one.parent === type || implicitInterfaces);
  const generates =
    (!!generators.inType && file.text.slice(type.nameAt, type.end).search(generators.inType) >= 0) ||
    generators.imported?.test(file.text) ||
    parents.some((one) => isTranslatedFor(one.file, file));
  const hasLibraryParent = partial && (dynamic || implicitInterfaces || (await extendsLibrary(resolver, parents)));
  const label = type.name ? `\`${type.name}\`` : "This anonymous class";
  const title = stale
    ? mismatch(stale, wanted)
    : `${label} does not implement ${labelOf(wanted)}, which the change adds`;
  return [
    {
      ...lineOf(stale ?? type),
      rule: rules.missingMethod,
      title,
      certainty: certainty(!!stale || !(hasLibraryParent || generates)),
      evidence: [headerOf(wanted)],
    },
  ];
}

/** A parent class from a library may supply the method; an interface from one does not. */
function extendsLibrary(resolver: Resolver, lineage: Declaration[]): Promise<boolean> {
  return someAsync(lineage, async (type) => {
    const [text] = type.written("bases");
    if (isInterface(type) || text === undefined) return false;
    const isClass = type.file.facts.extendsClass?.(type, text) ?? true;
    return isClass && !(await resolver.typeNamedBy(type, text)).length;
  });
}

/** Types that lack a method which the change made their interface or abstract parent require. */
export async function missingMethods(change: Change, resolver: Resolver): Promise<Hit[]> {
  const { symbols } = resolver.workspace;
  const inFile = async (file: ChangedFile) => {
    const head = await symbols.file(file.path);
    if (!head) return [];
    const isEdited = ({ start, headerEnd }: Declaration) =>
      isTouched({ path: file.path, fromLine: head.lineAt(start), toLine: head.lineAt(headerEnd) + 1 }, change);
    const contracts = head.declarations.filter(
      ({ kind, members }) => kind === "type" && members.some((one) => isEdited(one) && isRequired(one)),
    );
    const base = contracts.length ? await symbols.file(file.oldPath, "base") : undefined;
    const before = groupBy(base?.declarations.filter(({ kind }) => kind === "type") ?? [], (one) => one.qualifiedName);
    return flatMapAsync(contracts, (contract) => unmet(resolver, contract, before.get(contract.qualifiedName) ?? []));
  };
  return flatMapAsync(
    change.files.filter(({ status }) => status === "modified" || status === "renamed"),
    inFile,
  );
}

async function unmet(resolver: Resolver, contract: Declaration, old: Declaration[]): Promise<Hit[]> {
  const formerly = old.flatMap(({ members }) => members).filter(isRequired);
  const added = contract.members.filter(
    (one) => isRequired(one) && !formerly.some((was) => was.name === one.name && takeAlike(was, one)),
  );
  if (!old.length || !added.length) return [];
  const kept = formerly.filter(({ name }) => contract.members.some((one) => one.name === name));
  const types =
    (await contract.file.facts.implicitInterfaces?.implementers(resolver, contract, kept)) ??
    (await subtypesOf(resolver, contract)).map((type) => ({ type, used: true }));
  return flatMapAsync(
    types.filter(({ used }) => used || kept.length > 1),
    async ({ type, used }) => {
      const hits = await flatMapAsync(added, (wanted) => missingIn(resolver, type, wanted, kept));
      return used ? hits : hits.map((hit) => ({ ...hit, certainty: certainty(false) }));
    },
  );
}

/** Looking for overrides costs a search for every parent type, so it is done only where the language allows any. */
function canBeOverridden({ kind, isConstructor, parent, file, prefix }: Declaration): boolean {
  const { dynamic, extensionBlocks, implicitInterfaces, overridable, traits } = file.facts;
  if (kind !== "function" || isConstructor || !parent || dynamic || implicitInterfaces) return false;
  if (extensionBlocks && (isInterface(parent) || parent.shape.kind === "block")) return false;
  if (overridable && !isInterface(parent)) return overridable.test(prefix);
  return !/\b(private|static)\b/.test(prefix) && (!traits || isInterface(parent));
}

/** Methods marked as overrides of one that the change removed or gave other parameters. */
export async function staleOverrides(resolver: Resolver, gone: Declaration): Promise<Hit[]> {
  const { parent } = gone;
  if (!parent || !canBeOverridden(gone)) return [];
  const namesakes = (await resolver.workspace.namesakesOf(gone)).filter(
    (one) => overrides(one) && !sameSymbol(one, gone) && takeAlike(one, gone),
  );
  return flatMapAsync(namesakes, async (method): Promise<Hit[]> => {
    const holder = method.parent as Declaration;
    const direct =
      holder.shape.kind === "block"
        ? await resolver.typeNamedBy(holder, holder.written("bases")[0] ?? "")
        : (await resolver.members.parentsOf(await resolver.members.partsOf([holder]))).parents;
    const { parents, partial } = await resolver.members.lineage(direct);
    if (!parents.some((type) => sameSymbol(type, parent) && !isLeftover(type))) return [];
    const above = await membersNamed(resolver, parents, gone.name);
    if (above.some((one) => canReplace(method, one))) return [];
    const title = above[0]
      ? mismatch(method, above[0])
      : `${labelOf(method)} overrides ${labelOf(gone)}, which the change removes`;
    return [
      {
        ...lineOf(method),
        rule: rules.staleOverride,
        title,
        certainty: certainty(!partial || !overrides(gone)),
        evidence: [...above.slice(0, 1), gone].map(headerOf),
      },
    ];
  });
}
