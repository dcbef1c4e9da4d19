import { filterAsync, flatMapAsync } from "../../../util/index.js";
import {
  type Declaration,
  declarationsOf,
  isAlias,
  isExported,
  isLeftover,
  type Leftovers,
  type Resolver,
  suits,
  topLevelNames,
} from "../../symbols/index.js";
import { accepts } from "./fit.js";

/** Every type has these, from the language or from a derive, whether it declares them or not. */
export const universal =
  /^(toString|ToString|equals|Equals|hashCode|GetHashCode|clone|default|fmt|from|eq|cmp|partial_cmp|hash|to_s|inspect|__(?!init__)\w+__|main|init|_|~.*|operator.*)$/;

const calledByFramework = /^(set_?up|tear_?down)(Class|BeforeClass|AfterClass)?$/i;

/** Whether other files can name it. A member goes with its type. */
export const isVisible = (one: Declaration): boolean => one.owner !== undefined || isExported(one);

/** Head's declarations of the same name in the same file. */
export async function successorsOf({ workspace }: Resolver, gone: Declaration): Promise<Declaration[]> {
  const named = await workspace.declaredIn([gone.file.path], gone.name);
  return named.filter(
    (one) =>
      !isLeftover(one) &&
      standsIn(one, gone) &&
      one.qualifiedName === gone.qualifiedName &&
      one.namespace === gone.namespace,
  );
}

export const overrides = ({ prefix, parent, header, file }: Declaration): boolean =>
  /@[Oo]verride\b|\boverride\b|#\[\\?Override\]/.test(prefix) ||
  /\)[^(){]*\boverride\b[^()]*$/.test(header) ||
  (!!file.facts.traits && parent?.shape.kind === "block" && parent.part("bases").length > 0);

/** Where methods and fields have separate names, one is no successor of the other. */
export const standsIn = (one: Declaration, gone: Declaration): boolean =>
  gone.kind !== "function" || suits(one, "call");

/** The leftovers whose users may be broken. A change that every old use survives needs no search. */
export async function breakingLeftovers(resolver: Resolver): Promise<Declaration[]> {
  return flatMapAsync([...resolver.workspace.leftovers.values()], (leftovers) =>
    filterAsync(leftovers.declarations, (gone) => breaks(resolver, gone, leftovers)),
  );
}

async function breaks(resolver: Resolver, gone: Declaration, { declarations }: Leftovers): Promise<boolean> {
  if ((universal.test(gone.name) && !gone.isConstructor) || calledByFramework.test(gone.name)) return false;
  if (gone.file.facts.isProvided?.(gone)) return false;
  const successors = await successorsOf(resolver, gone);
  if (!successors.length) {
    // The uses of a type that is gone are reported; those of its members would only repeat them.
    const owner = declarations.find((one) => one.kind === "type" && one.name === gone.owner);
    const ownerGone = owner && !(await successorsOf(resolver, owner)).length;
    const isGenerated = () => gone.file.facts.generates.replaces?.(resolver.workspace, gone);
    const lent = overrides(gone) || /\bnew\s/.test(gone.prefix) || (await isGenerated());
    return !ownerGone && !lent && !(await hasMoved(resolver, gone));
  }
  const hidden = (one: Declaration) => isVisible(gone) && !isVisible(one);
  const isPrototype = (one: Declaration) => !!gone.file.facts.prototypes && !one.body;
  const peers = successors.filter((one) => isPrototype(one) === isPrototype(gone));
  return !peers.some((one) => !hidden(one) && accepts(one, gone));
}

/** Whether its old place still leads to something that suits every old use: a parent's member, or a neighbouring file's. */
async function hasMoved(resolver: Resolver, gone: Declaration): Promise<boolean> {
  const { file, name, owner, nameAt } = gone;
  if (gone.isConstructor || file.facts.prototypes || (owner === undefined && file.facts.modules === "file"))
    return false;
  const types =
    owner === undefined ? [] : await resolver.typeAround(file, gone.kind === "type" ? gone.start - 1 : nameAt);
  const current = await flatMapAsync(types, (type) => (isLeftover(type) ? successorsOf(resolver, type) : [type]));
  // Its type is now worked out by a library, as from a schema, and may have any member.
  if (current.some(isAlias) && (await resolver.members.lineage(current)).partial) return true;
  const found =
    owner === undefined
      ? await resolver.names.member({ is: "namespace", name: gone.namespace }, name, "any", file)
      : await resolver.members.find(current, name, gone.kind === "function" ? "call" : "any");
  const serves = (one: Declaration) => standsIn(one, gone) && accepts(one, gone);
  return found?.is === "variable" || declarationsOf(found).some((one) => !isLeftover(one) && serves(one));
}

/** Names that a file no longer passes on from other modules, as the declarations that they led to. */
export async function withdrawnExports(resolver: Resolver): Promise<{ name: string; from: Leftovers }[]> {
  return flatMapAsync([...resolver.workspace.leftovers.values()], (from) =>
    flatMapAsync(from.exports, async (item) => {
      const { base } = from;
      if (base.facts.meansToExport?.(base, item) === false) return [];
      const source = item.local === "*" ? await resolver.names.imported(base, item) : undefined;
      if (!source) return [{ name: item.local, from }];
      const file = source.is === "module" && source.path ? await resolver.workspace.file(source.path) : undefined;
      const passed = file ? topLevelNames(file) : declarationsOf(source).map(({ name }) => name);
      return passed.map((name) => ({ name, from }));
    }),
  );
}
