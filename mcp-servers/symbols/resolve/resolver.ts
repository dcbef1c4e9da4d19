import { LRUCache } from "lru-cache";
import { flatMapAsync, getOrCompute } from "../../../util/index.js";
import { type Binding, implicitField, localBinding } from "../source/bindings.js";
import { type Declaration, isPresent, simpleTypeName } from "../source/declarations.js";
import { commentAbove } from "../source/docs.js";
import { chainEndingAt, type Step } from "../source/expressions.js";
import { anyLetters, isSmallName } from "../source/letters.js";
import type { Range } from "../source/parts.js";
import type { SourceFile } from "../source/source-file.js";
import { declarationsOf, declared, type Meaning, outside, suits, unknown, type Want, wantsType } from "./meaning.js";
import { Members } from "./members.js";
import { firstLive, Names } from "./names.js";
import { givesElement, givesSame, inferred, plainTypes, readType, saysNothing, transparent } from "./type-text.js";
import type { Workspace } from "./workspace.js";

const maxDepth = 22;
const primitive = new RegExp(`^(${Object.values(plainTypes).join("|")}|void|[ui]\\d+|[ui]size|byte|char|error|array)$`);

/** Works out what a name refers to from declared types, first values, imports and inheritance. It runs no compiler. */
export class Resolver {
  readonly names: Names;
  readonly members: Members;
  readonly #meanings = new LRUCache<string, Promise<Meaning>>({ maxSize: 10_000, sizeCalculation: () => 1 });

  constructor(readonly workspace: Workspace) {
    this.members = new Members(workspace, (file, at, text, depth) => this.typeNamed(file, at, text, depth));
    this.names = new Names(workspace, async (types, name, want) =>
      // Finding a type's parents needs these lookups, so they must not need its parents.
      wantsType(want)
        ? declared(await flatMapAsync(await this.members.partsOf(types), (type) => this.members.own(type, name, want)))
        : this.members.find(types, name, want),
    );
  }

  /** The meaning of the name that ends at an offset. */
  meaningAt(file: SourceFile, end: number, want: Want): Promise<Meaning> {
    const key = `${file.side} ${file.path} ${end} ${want}`;
    return getOrCompute<string, Promise<Meaning>>(this.#meanings, key, () =>
      this.#chain(file, chainEndingAt(file, end), want, 0),
    );
  }

  /** What the name that ends at an offset is looked up in: the module, namespace or type before its last separator. */
  async receiverAt(file: SourceFile, end: number): Promise<Meaning> {
    const steps = chainEndingAt(file, end).slice(0, -1);
    const last = steps.at(-1);
    return last ? this.#valueOf(await this.#chain(file, steps, wantOf(file, last), 1), last, 0) : unknown;
  }

  async #chain(file: SourceFile, steps: Step[], lastWant: Want, depth: number): Promise<Meaning> {
    let meaning = unknown;
    for (const [index, step] of steps.entries()) {
      const want = index === steps.length - 1 ? lastWant : wantOf(file, step);
      const previous = steps[index - 1];
      if (!previous) meaning = await this.#first(file, step, step.name.startsWith("$") ? "any" : want, depth);
      else
        meaning = await this.#member(
          await this.#valueOf(meaning, previous, depth),
          step.name,
          want,
          file,
          index < steps.length - 1 || depth > 0,
        );
    }
    return meaning;
  }

  async #first(file: SourceFile, { name, at, group, before }: Step, want: Want, depth: number): Promise<Meaning> {
    const { facts } = file;
    if (group) return this.typeOfExpression(file, group, depth + 1);
    if (!name)
      return before === "\\" || before === "::"
        ? { is: "namespace", name: "" }
        : /["'`]/.test(file.code[at - 1] ?? "")
          ? outside
          : unknown;
    const types = () => this.enclosingTypes(file, at, depth);
    const isModulePath = before === "::" && facts.moduleTree?.relative.test(name);
    if (facts.self.includes(name) && !isModulePath) return (await types())[0] ?? unknown;
    if (facts.parent.includes(name)) {
      const { parents, partial } = await this.members.parentsOf(declarationsOf((await types())[0]));
      return declared(parents, partial) ?? outside;
    }
    if (name.startsWith("@"))
      return (await this.members.find(declarationsOf((await types())[0]), name, want)) ?? unknown;
    const canBeLocal = want === "any" || (want === "call" && (facts.callable?.includes("variable") ?? true));
    const binding = canBeLocal && localBinding(file, name, at);
    const isImport = binding && file.importsAs(name).some(({ start }) => start === binding.at);
    if (binding && !isImport) return { is: "variable", binding };
    if (facts.variableSign && name.startsWith(facts.variableSign)) return unknown;
    const nested = file.functionsAround(at).flatMap(({ members }) => members);
    // A Ruby class sees the constants of the classes around it, but not their methods.
    const inView = facts.implicitSelf
      ? (await types()).slice(0, facts.bareCalls && isSmallName(name) ? 1 : undefined)
      : [];
    const found = await firstLive([
      () => declared(nested.filter((inner) => inner.name === name && suits(inner, want))),
      ...inView.map((type) => () => this.members.find(declarationsOf(type), name, want, depth)),
      () => inView[0] && this.members.addedTo(inView[0], name, file),
      () => this.names.inFile(file, at, name, want),
    ]);
    if (found) return found;
    if (!before || facts.modules !== "namespace") return facts.trailingBlock || facts.bareCalls ? unknown : outside;
    // An unknown qualifier may be a namespace.
    if (want === "call" || (isSmallName(name) && before !== "::" && !/^(com|org|io|net)$/.test(name))) return unknown;
    return {
      is: "namespace",
      name: facts.relativeNamespaces ? [file.namespaceAt(at), name].filter(Boolean).join(".") : name,
    };
  }

  /** The types whose members are in view at an offset, innermost first. */
  async enclosingTypes(file: SourceFile, at: number, depth = 0): Promise<Meaning[]> {
    const types = file.around(at).flatMap((scope): (Meaning | Promise<Meaning>)[] => {
      if (scope.shape.kind === "type")
        return [this.members.partsOf([scope]).then((parts) => declared(parts) ?? unknown)];
      const extended = scope.written("receiver")[0];
      const detached =
        scope.shape.kind === "block" ? (extended ?? scope.name) : scope.parent ? extended : (scope.owner ?? extended);
      if (detached) return [this.typeNamed(file, scope.start - 1, detached, depth + 1)];
      return scope.members.length && scope.shape.kind === "variable"
        ? [{ is: "declared", declarations: [scope], partial: true }]
        : [];
    });
    return Promise.all(types);
  }

  /** The declarations of the innermost of those. */
  async typeAround(file: SourceFile, at: number): Promise<Declaration[]> {
    return declarationsOf((await this.enclosingTypes(file, at))[0]);
  }

  /** The declarations of a type that a declaration's header names, such as its parent. */
  async typeNamedBy({ file, start }: Declaration, written: string): Promise<Declaration[]> {
    return declarationsOf(await this.typeNamed(file, start - 1, written));
  }

  async #member(of: Meaning, name: string, want: Want, file: SourceFile, leadsOn: boolean): Promise<Meaning> {
    const added = await this.members.addedTo(of, name, file);
    if (added) return added;
    if (of.is === "outside" && of.holds) {
      if (leadsOn && givesSame.test(name)) return of;
      if (givesElement.test(name) && !(of.transparent && want === "call" && file.facts.traits))
        return leadsOn ? of.holds() : outside;
      if (of.transparent && !givesSame.test(name)) return this.#member(await of.holds(), name, want, file, leadsOn);
    }
    if (of.is === "declared") {
      const isNew = name === "new" && file.facts.bareCalls;
      const found = await firstLive([
        () => (isNew ? of : this.members.find(of.declarations, name, want)),
        () => this.members.extensions(of.declarations, name, file),
      ]);
      if (found) return found.is === "declared" && of.partial ? { ...found, partial: true } : found;
      // A generated getter gives its field.
      const field = leadsOn && name.startsWith("get") && file.facts.fieldBehind?.(name);
      if (field) return (await this.members.find(of.declarations, field, "any")) ?? unknown;
      if (leadsOn && (givesSame.test(name) || /^(default|from|parse)$/.test(name))) return of;
      return of.declarations.some(({ kind }) => kind !== "type") || file.facts.dynamic || file.facts.traits || leadsOn
        ? unknown
        : outside;
    }
    if (of.is === "outside")
      return leadsOn ? unknown : ((await this.members.extensions(undefined, name, file)) ?? outside);
    return this.names.member(of, name, want, file);
  }

  /** What evaluating a step gives: a variable's type, a function's result, a container's element. */
  async #valueOf(meaning: Meaning, step: Step, depth: number): Promise<Meaning> {
    let value = meaning;
    const declarations = declarationsOf(meaning);
    const source = declarations.find(isPresent) ?? declarations[0];
    if (meaning.is === "variable") value = await this.#typeOfBinding(meaning.binding, depth + 1);
    else if (source && !declarations.some(({ kind }) => kind === "type"))
      value = await this.#typeOfDeclaration(source, depth + 1);
    else if (source)
      value =
        declared(
          declarations.filter(({ kind }) => kind === "type"),
          meaning.is === "declared" && meaning.partial,
        ) ?? unknown;
    else if (step.called && (meaning.is === "module" || (meaning.is === "outside" && !meaning.holds)))
      value = /^\p{Lu}/u.test(step.name) && meaning.is === "outside" ? outside : unknown;
    // In `Registry[Context]()` the brackets hold type arguments.
    const isGeneric = step.called && source?.kind === "type";
    return step.indexed && !isGeneric ? elementOf(value) : value;
  }

  async #typeOfDeclaration(declaration: Declaration, depth: number): Promise<Meaning> {
    const { file, nameAt: at, kind, parent } = declaration;
    if (declaration.members.length && kind !== "function" && !declaration.part("type").length) {
      const [value = ""] = declaration.written("value");
      if (/^\{.*\}$/s.test(value))
        return { is: "declared", declarations: [declaration], partial: /\.\.\./.test(value) };
    }
    const documented =
      file.facts.dynamic && /@(?:returns?|var|type)\s+(?:\{(.*?)\}|(\S+))/.exec(commentAbove(declaration));
    const type = declaration.written("type")[0] ?? (documented ? (documented[1] ?? documented[2]) : undefined);
    const value = kind === "function" ? undefined : declaration.part("value")[0];
    if (kind === "constant" && !type && parent?.isEnum) return declared([parent]) ?? unknown;
    const assigned = !type && !value && kind === "field" && parent && implicitField(parent, declaration.name);
    return this.#typeOfBinding(assigned || { file, at, type, value }, depth);
  }

  async #typeOfBinding({ file, at, type, value, each }: Binding, depth: number): Promise<Meaning> {
    if (type && !inferred.test(type)) return this.typeNamed(file, at, type, depth);
    if (each) return elementOf(await this.typeOfExpression(file, each, depth));
    return value ? this.typeOfExpression(file, value, depth) : unknown;
  }

  async typeOfExpression(file: SourceFile, { start, end }: Range, depth = 0): Promise<Meaning> {
    if (depth > maxDepth) return unknown;
    const text = file.code.slice(start, end).trimEnd();
    const cast = anyLetters(
      /^\(([A-Z][\w.<>]*)\)\s*[\w(]|\sas\??\s+(?:unknown\s+as\s+)?([A-Z][\w.<>]*)$|\.\(\*?([\w.]+)\)$|^new\s+([\w.\\:]+(?:<[\w<>,. ?]+>)?)\s*(?:\([^()]*\))?$|^(?:new|make|mock|spy)\(([^,()]+?)(?:\.class)?[,)]|^((?:\[\]|map\[\w+\])[\w.*]+)\{/,
    ).exec(text);
    if (cast) return this.typeNamed(file, start, cast.slice(1).find(Boolean) ?? "", depth + 1);
    // Of `a or b` and `a if c else b`, the first says enough.
    const fallback = anyLetters(/^((?:await )?[\w$.>?-]+(?:\([^()]*\))?)\s+(?:or|if|\?\?|\|\|)\s/).exec(text)?.[1];
    const steps = chainEndingAt(file, start + (fallback ?? text).length);
    const [first, last] = [steps[0], steps.at(-1)];
    if (!first || !last || !/^(\s|[&*]|(await|new|mut|try)\b[?!]?)*$/.test(file.code.slice(start, first.at)))
      return unknown;
    if (!first.name && !first.group && steps.length === 1) return /^["'`[]/.test(text) ? outside : unknown;
    const constructs =
      /\bnew\s*$/.test(file.code.slice(start, first.at)) && steps.slice(0, -1).every(({ called }) => !called);
    const meaning = await this.#chain(file, steps, constructs ? "type" : last.called ? "call" : "any", depth + 1);
    return this.#valueOf(meaning, last, depth + 1);
  }

  /** The type that a piece of text names, read as if it stood at an offset. */
  async typeNamed(file: SourceFile, at: number, written: string, depth = 0): Promise<Meaning> {
    const type = depth <= maxDepth && readType(written.replace(/^\$this$|^static$/, "self"));
    if (!type) return unknown;
    const { path, element } = type;
    const holds = element === undefined ? undefined : () => this.typeNamed(file, at, element, depth + 1);
    const name = path.at(-1) ?? "";
    if (!path.length || primitive.test(name)) return { is: "outside", name, holds };
    if (holds && transparent.test(name)) return { is: "outside", holds, transparent: true };
    if (name === "Self" || (path.length === 1 && file.facts.self.includes(name)))
      return (await this.enclosingTypes(file, at, depth + 1))[0] ?? unknown;
    let meaning = await this.#first(
      file,
      { name: path[0] ?? "", at, before: path.length > 1 ? "::" : undefined },
      path.length > 1 ? "scope" : "type",
      depth + 1,
    );
    for (const [index, part] of path.slice(1).entries()) {
      meaning = await this.names.member(meaning, part, index < path.length - 2 ? "scope" : "type", file);
    }
    const types = declarationsOf(meaning).filter(({ kind }) => kind === "type");
    if (types.length) return declared(types) ?? unknown;
    const isOutside =
      meaning.is === "outside" ||
      meaning.is === "namespace" ||
      (meaning.is === "unknown" && !!file.facts.trailingBlock);
    return isOutside && !saysNothing.test(simpleTypeName(name))
      ? { is: "outside", name: path.join("."), holds }
      : unknown;
  }
}

const elementOf = (container: Meaning): Promise<Meaning> | Meaning =>
  container.is === "outside" && container.holds ? container.holds() : unknown;

/** What a step that has others after it can be. */
function wantOf({ facts }: SourceFile, { called, before }: Step): Want {
  if (called) return "call";
  return before && facts.scopeSigns?.includes(before) ? "scope" : "any";
}
