import { posix } from "node:path";
import { escapeRegex, flatMapAsync } from "../../../util/index.js";
import { familyOf } from "../languages/index.js";
import { type Declaration, isExported, isLeftover, isPresent } from "../source/declarations.js";
import { anyLetters } from "../source/letters.js";
import type { ImportAt, SourceFile } from "../source/source-file.js";
import {
  declarationsOf,
  declared,
  type Meaning,
  type Module,
  moduleAround,
  outside,
  suits,
  unknown,
  type Want,
} from "./meaning.js";
import type { Workspace } from "./workspace.js";

type MemberLookup = (types: Declaration[], name: string, want: Want) => Promise<Meaning | undefined>;

/** One question about a name. `seen` ends the circles that imports can form. */
interface Search {
  name: string;
  want: Want;
  from: SourceFile;
  seen: Set<string>;
}

const searchFor = (name: string, want: Want, from: SourceFile, seen = new Set<string>()): Search => ({
  name,
  want,
  from,
  seen,
});

const keywords = ["class", "interface", "struct", "enum", "record", "trait", "function", "const"];

const isLive = (meaning: Meaning | undefined) =>
  meaning?.is === "declared"
    ? meaning.declarations.some(isPresent)
    : meaning !== undefined && meaning.is !== "withdrawn";

/** The first answer that is more than leftovers, with the leftovers met on the way to it. */
export async function firstLive(
  lookups: (() => Promise<Meaning | undefined> | Meaning | undefined)[],
): Promise<Meaning | undefined> {
  let leftover: Meaning | undefined;
  for (const lookup of lookups) {
    const found = await lookup();
    if (found?.is === "declared" && isLive(found))
      return declared([...declarationsOf(leftover), ...found.declarations], found.partial);
    if (isLive(found)) return found;
    leftover ??= found;
  }
  return leftover;
}

/** The namespaces whose names need no qualifier in the namespace `here` of a file. */
export async function namespacesInView(workspace: Workspace, file: SourceFile, here: string, want: Want) {
  const imported = file.importsAs("*").map(({ module }) => module);
  const further = [...imported, ...((await file.facts.alsoInView?.(workspace, file, want)) ?? [])];
  if (!file.facts.outerNamespaces) return [here, ...further];
  const around = [here, ...here.split(".").map((_, index, parts) => parts.slice(0, index).join("."))];
  return [...around, ...further, ...around.flatMap((up) => imported.map((module) => `${up}.${module}`))];
}

/** Finds top-level names through a file's imports, modules, packages and namespaces. */
export class Names {
  constructor(
    private readonly workspace: Workspace,
    private readonly memberOf: MemberLookup,
  ) {}

  /** A bare name at an offset, once locals and members are ruled out. */
  async inFile(file: SourceFile, at: number, name: string, want: Want): Promise<Meaning | undefined> {
    const search = searchFor(name, want, file);
    if (file.facts.modules === "file") return this.#inModule(moduleAround(file, at), search, "inside");
    const imports = file.importsAs(name);
    const fromImports = await firstLive(imports.map((item) => () => this.#follow(file, item, search)));
    if (fromImports) return fromImports;
    const visible = await namespacesInView(this.workspace, file, file.namespaceAt(at), want);
    const ownFile = (await this.workspace.declaredIn([file.path], name)).filter(
      (found) => isTopLevel(found, want) && visible.includes(found.namespace),
    );
    return firstLive([
      // A function's prototype and its overloads can be in other files.
      () => (file.facts.prototypes && ownFile.some(isExported) ? undefined : declared(ownFile)),
      () => this.#inNamespaces(visible, search),
      ...file
        .importsAs("*")
        .filter(({ module }) => file.facts.modules === "folder" || typeStart(module, file) >= 0)
        .map((item) => async () => {
          const found = await this.member(await this.#module(file, item, search), name, want, file);
          return found.is === "declared" ? found : undefined;
        }),
    ]);
  }

  /** What an import statement brings in. */
  imported(file: SourceFile, item: ImportAt): Promise<Meaning | undefined> {
    return this.#follow(file, item, searchFor(item.local, "any", file));
  }

  /** What an import statement takes its names from. */
  sourceOf(file: SourceFile, item: ImportAt): Promise<Meaning> {
    return this.#module(file, item, searchFor(item.local, "any", file));
  }

  /** A module that lies in a module's folder. */
  async #submodule({ folder, inner = "" }: Module, name: string, from: SourceFile): Promise<Module | undefined> {
    if (folder === undefined) return undefined;
    return from.facts.moduleAt?.(this.workspace, posix.join(folder, inner.replaceAll(".", "/"), name));
  }

  /** A member of a module, a namespace or, for a static import, a type. */
  async member(of: Meaning, name: string, want: Want, from: SourceFile, seen?: Set<string>): Promise<Meaning> {
    const search = searchFor(name, want, from, seen);
    if (of.is === "module") return (await this.#inModule(of, search, "outside")) ?? unknown;
    if (of.is === "declared") return (await this.memberOf(of.declarations, name, want)) ?? outside;
    if (of.is !== "namespace") return of.is === "outside" ? outside : unknown;
    const isPackage = want === "scope" && from.facts.packageName?.test(name);
    const found = isPackage ? undefined : await this.#inNamespaces([of.name], search);
    return (
      found ??
      (from.facts.modules === "folder" ? outside : { is: "namespace", name: of.name ? `${of.name}.${name}` : name })
    );
  }

  async #inNamespaces(namespaces: string[], { name, want, from }: Search): Promise<Meaning | undefined> {
    const { workspace } = this;
    const { family, modules, typeFiles } = from.facts;

    const inView = (found: Declaration) =>
      isTopLevel(found, want) &&
      namespaces.includes(found.namespace) &&
      (found.file.path === from.path || isExported(found.owner !== undefined && found.parent ? found.parent : found));
    if (modules === "folder")
      return declared(
        (await flatMapAsync(namespaces, (folder) => workspace.declaredInPackage(folder, name))).filter(inView),
      );
    if (typeFiles) {
      const likely = (await workspace.index()).byStem.get(name)?.filter((path) => familyOf(path) === family) ?? [];
      const paths = new Set([...likely, ...workspace.pathsWithLeftover(name, family)]);
      const found = declared((await workspace.declaredIn([...paths], name)).filter(inView));
      if (isLive(found) || (typeFiles === "always" && !found)) return found;
      // Most such names are a library's, and common.
      if (!found && workspace.searches)
        return declared((await workspace.declaredAfter(keywords, name, family)).filter(inView));
    }
    // Where only types and a few keywords start a top-level name, `public List items` is no reason to parse a file.
    const opening = typeFiles && anyLetters(`\\b(${keywords.join("|")}|delegate \\S+)\\s+${escapeRegex(name)}\\b`);
    return declared((await workspace.declared(name, from, opening)).filter(inView));
  }

  async #inModule(module: Module, search: Search, viewedFrom: "inside" | "outside"): Promise<Meaning | undefined> {
    const { name, want, from, seen } = search;
    const { path = "", inner = "" } = module;
    const tree = from.facts.moduleTree;
    if (tree?.relative.test(name)) return tree.root(this.workspace, module, name);
    const key = `${path} ${inner} ${name} ${viewedFrom}`;
    const file = seen.has(key) ? undefined : await this.workspace.file(path);
    seen.add(key);
    const submodule = async (): Promise<Meaning | undefined> => {
      const nested = inner ? `${inner}.${name}` : name;
      if (file?.scopes.namespaces.some((range) => range.name === nested)) return { ...module, inner: nested };
      return this.#submodule(module, name, from);
    };
    if (!file) return submodule();
    const open = viewedFrom === "inside";
    const usable = (item: ImportAt) => (open ? !item.exported || !file.facts.exportLists : item.exported);
    const imports = file.imports.filter((item) => usable(item) && file.namespaceAt(item.start) === inner);
    const named = (await this.workspace.declaredIn([path], name)).filter(
      (found) => isTopLevel(found, want) && found.namespace === inner && (open || isExported(found)),
    );
    // In `const api = require("./api")` the variable is the import, whatever else goes by that name.
    const isRequired = imports.some(
      ({ start, local, module }) =>
        module && local === name && named.some((one) => !isLeftover(one) && one.nameAt === start),
    );
    const own = isRequired ? named.filter(isLeftover) : named;
    const leftovers = this.workspace.leftovers.get(path);
    const withdrawn = async (item: ImportAt): Promise<Meaning | undefined> => {
      if (item.local !== name && !(item.local === "*" && (await this.#throughWildcard(file, item, search))))
        return undefined;
      return leftovers && { is: "withdrawn", at: leftovers.base.spanOf(item) };
    };
    return firstLive([
      () => (tree && want === "scope" ? submodule() : undefined),
      () => declared(own),
      ...imports.filter(({ local }) => local === name).map((item) => () => this.#follow(file, item, search)),
      ...imports.filter(({ local }) => local === "*").map((item) => () => this.#throughWildcard(file, item, search)),
      () => (own.length && tree ? undefined : submodule()),
      () => (open && want === "scope" ? tree?.root(this.workspace, module, name) : undefined),
      () => (!open && file.facts.loadsLazily?.(file.text, name) ? unknown : undefined),
      ...(open ? [] : (leftovers?.exports ?? [])).map((item) => () => withdrawn(item)),
    ]);
  }

  async #throughWildcard(file: SourceFile, item: ImportAt, search: Search): Promise<Meaning | undefined> {
    const source = await this.#module(file, item, search);
    if (source.is === "declared") return this.memberOf(source.declarations, search.name, search.want);
    if (source.is !== "module") return undefined;
    const text = source.path ? await this.workspace.text(source.path) : "";
    const worthParsing =
      text.includes(search.name) ||
      /(export|import) \*|::\*/.test(text) ||
      this.workspace.leftovers.has(source.path ?? "");
    return worthParsing ? this.#inModule(source, search, "outside") : undefined;
  }

  async #follow(file: SourceFile, item: ImportAt, search: Search): Promise<Meaning | undefined> {
    const { want } = search;
    const seen = new Set(search.seen);
    if (item.member === undefined) return this.#wholeOf(await this.#module(file, item, search), search);
    if (!item.module && file.facts.modules === "file") {
      const itself = moduleAround(file, item.start);
      const root = await file.facts.moduleTree?.root(this.workspace, itself, item.member);
      return root ?? this.#inModule(itself, { ...search, name: item.member, seen }, "inside");
    }
    const source = await this.#module(file, item, search);
    const found = await this.member(source, item.member, want, file, seen);
    // `const api = require("./api")` and a default import of a CommonJS file stand for the module.
    return found.is === "unknown" && item.member === "default" ? source : found;
  }

  /** A module, or the class or object that it puts in its own place as its only export. */
  async #wholeOf(module: Meaning, search: Search): Promise<Meaning> {
    const path = module.is === "module" && module.path;
    const name = path && (await search.from.facts.exportLists?.soleExport(this.workspace, path));
    // A class is declared in the file itself, and following an import could lead in a circle.
    const own = name ? await this.workspace.declaredIn([path], name) : [];
    return declared(own.filter((one) => isTopLevel(one, "any") && one.kind === "type" && !isLeftover(one))) ?? module;
  }

  /** What an import's module part stands for. */
  async #module(file: SourceFile, item: ImportAt, search: Search): Promise<Meaning> {
    const { modules, moduleTree } = file.facts;
    if (modules === "namespace") {
      const cut = typeStart(item.module, file);
      let scope: Meaning = { is: "namespace", name: cut < 0 ? item.module : item.module.slice(0, cut) };
      for (const part of cut < 0 ? [] : item.module.slice(cut + 1).split("."))
        scope = await this.member(scope, part, "type", file);
      return scope;
    }
    if (!moduleTree) return this.workspace.locate(file.path, item.module);
    const [first = "", ...rest] = item.module.split(".");
    const guard = `${file.path} ${item.start} ${item.local} ${item.module}`;
    if (search.seen.has(guard)) return unknown;
    const seen = new Set(search.seen).add(guard);
    const itself = moduleAround(file, item.start);
    const named = /^\p{Lu}/u.test(first) || file.imports.some(({ local }) => local === first && local !== item.local);
    let scope: Meaning =
      (await this.#submodule(itself, first, file)) ??
      (await moduleTree.root(this.workspace, itself, first)) ??
      (named || file.code.includes(`mod ${first} `)
        ? await this.#inModule(itself, { name: first, want: "scope", from: file, seen }, "inside")
        : undefined) ??
      outside;
    for (const part of rest) scope = await this.member(scope, part, "scope", file, seen);
    return scope;
  }
}

const isTopLevel = (found: Declaration, want: Want) =>
  !found.local && suits(found, want) && (found.owner === undefined || !!found.file.facts.isUnqualified?.(found));

const typeStart = (module: string, file: SourceFile) => file.facts.typeInImport?.(module, file) ?? -1;
