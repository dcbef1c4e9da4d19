import type { SgNode } from "@ast-grep/napi";
import { escapeRegex, identifier } from "../../../util/index.js";
import {
  chainEndingAt,
  holds,
  kindOf,
  meaningOf,
  occurrenceAt,
  type Resolver,
  rangeOf,
  type SourceFile,
} from "../../symbols/index.js";
import { type PatchedFile, Refusal } from "../edits/types.js";

export type Resolvers = Record<"before" | "after", Resolver>;
export type ParsedPatch = Pick<PatchedFile, "rewrites"> & Record<"before" | "after", SourceFile>;

const nameKind =
  /^((simple|type|package|namespace|interpolated|shorthand_property)_)?identifier$|^(constant|(variable_)?name)$/;
/** Where a name refers to nothing: labels, what a macro reads, and tags of markup. */
const unboundPlace =
  /label|lifetime|^(goto|break|continue)_|^(token_tree|attribute_item|jsx_(opening|closing|self_closing)_element)$/;
/** Forms that bind a name, beyond those whose types the resolver follows. */
const bindingPlace =
  /pattern|param|^(pair|by_ref|foreach_statement|list_literal|left_assignment_list|variable_declaration|exception_variable|(catch|receive|global|static_variable)_(block|clause|statement|declaration))$/;

/**
 * Refuses a patch that uses a name which nothing defines, or that takes away the definition of one.
 * A name that the file already used in that way is a global, or a fault of its own. False when some name is in doubt.
 */
export async function checkNames({ before, after, rewrites }: ParsedPatch, resolvers: Resolvers): Promise<boolean> {
  const lines = rewrites.flatMap(({ original, patched }) => [...patched, ...original]);
  let isSure = true;
  for (const name of new Set(lines.join("\n").match(identifier))) {
    const use = await unresolvedUse(after, name, resolvers.after);
    if (!use || (await unresolvedUse(before, name, resolvers.before))) continue;
    if (!mayBeSupplied(after, use)) throw new Refusal(`\`${name}\` is not defined or imported there`);
    isSure = false;
  }
  return isSure;
}

function mayBeSupplied(file: SourceFile, use: { name: string; called: boolean }): boolean {
  const { facts, text } = file;
  const mayBeExported = facts.modules !== "namespace" || use.called || /^[A-Z]/.test(use.name);
  return (mayBeExported && file.importsAs("*").length > 0) || !!facts.maySupply?.(use, text);
}

/** The first use of a bare name that no variable, declaration, import or builtin accounts for. */
async function unresolvedUse(file: SourceFile, name: string, resolver: Resolver) {
  const { self, parent } = file.facts;
  const given = [...self, ...parent, ...file.imports.map(({ local }) => local)];
  if (file.isBuiltin(name) || given.includes(name)) return undefined;

  const nodes = file.root.findAll({ rule: { regex: `^${escapeRegex(name)}$` } }).filter((node) => isBare(file, node));
  const binders = nodes.filter(binds);
  for (const node of nodes) {
    const at = rangeOf(node).start;
    const isInView = (binder: SgNode) => {
      const scope = file.functionsAround(rangeOf(binder).start)[0];
      return !scope || holds(scope, at);
    };
    if (binders.some(isInView)) continue;
    const site = occurrenceAt(file, name, at);
    const { call, end } = site;
    const meaning = await meaningOf(resolver, site);
    if (!/^(outside|unknown|namespace)$/.test(meaning.is)) continue;
    return { name, called: !!call && (call.end > end || call.block) };
  }
  return undefined;
}

/** Not a member, a key, the name of an argument, or the place where it is declared. */
function isBare(file: SourceFile, node: SgNode): boolean {
  const { code, facts } = file;
  const { start: at, end } = rangeOf(node);
  const lead = file.codeBefore(at, 200);
  if (!nameKind.test(kindOf(node)) || unboundPlace.test(kindOf(node.parent()))) return false;
  if (file.inImport(at) || (code[at - 1] === "$" && node.is("name"))) return false;
  if (/\b(package|namespace)\s+$/.test(lead)) return false;
  if (chainEndingAt(file, end).length > 1 || file.declaresAt(at)) return false;
  const startsItem = /[{(,]\s*$/.test(lead);
  const rest = code.slice(at, end + 20);
  return !(startsItem && (/^\w+\s*:(?![:=])/.test(rest) || facts.namedArgument?.test(rest)) && !binds(node));
}

/** Whether the name is given a value or a type here. */
function binds(node: SgNode): boolean {
  const parent = node.parent();
  const isField = (...names: string[]) => names.some((name) => parent?.field(name)?.id() === node.id());
  return bindingPlace.test(kindOf(parent)) && !isField("value", "right", "type", "default_value");
}
