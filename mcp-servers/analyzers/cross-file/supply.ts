// Whether something other than its declaration supplies a name that the change removed.

import { flatMapAsync } from "../../../util/index.js";
import { escapeRegex } from "../../repo/index.js";
import {
  type Declaration,
  declarationsOf,
  familyOf,
  hasCatchAll,
  holderOf,
  isAmbient,
  isDistinctive,
  isLeftover,
  moduleName,
  type Occurrence,
  offsetsOf,
  type Resolver,
  type SourceFile,
  variantsOf,
  type Workspace,
  wordPattern,
  writtenParents,
} from "../../symbols/index.js";

/** How often a file spells a name where a macro, a pattern or reflection could make a declaration of it. */
function looseSpellings(file: SourceFile, name: string): number {
  const declaredAt = new Set(file.declarations.map(({ nameAt }) => nameAt));
  const outsideFunctions = offsetsOf(file, name).filter(
    (at) =>
      !declaredAt.has(at) &&
      !file.inImport(at) &&
      !/(\.|->|::)$/.test(file.code.slice(at - 2, at)) &&
      !file.around(at).some(({ shape, members }) => shape.kind === "function" || members.length === 0),
  );
  const quoted = new RegExp(`(["']|(?<!:):|%[iIwW][[(][\\w\\s]*)${escapeRegex(name)}(?![\\w.])`, "g");
  return outsideFunctions.length + (file.facts.dynamic ? (file.text.match(quoted)?.length ?? 0) : 0);
}

/** Whether head has a macro, annotation or piece of reflection that base has not. */
function gainsGenerator(base: SourceFile, head: SourceFile, isMember: boolean): boolean {
  const { inModule, inType } = head.facts.generates ?? {};
  const pattern = isMember ? inType : inModule;
  const old: string[] = (pattern && base.text.match(pattern)) ?? [];
  return ((pattern && head.text.match(pattern)) ?? []).some((one) => {
    const index = old.indexOf(one);
    return index < 0 || !old.splice(index, 1);
  });
}

/** Whether the file that lost a name may now have it in a way that is not read as a declaration. */
export async function isMadeAnew(resolver: Resolver, base: SourceFile, name: string, isMember: boolean) {
  const { workspace } = resolver;
  const head = workspace.deleted.has(base.path) ? undefined : await workspace.file(base.path);
  if (!head) return false;
  if (looseSpellings(head, name) > looseSpellings(base, name) || gainsGenerator(base, head, isMember)) return true;
  if (isMember || head.facts.modules !== "file") return false;
  // Rust's wildcards are mostly private, so only a new one may be what takes the name's place.
  const isNew = head.imports.some(
    ({ local, module }) => local === "*" && !base.imports.some((old) => old.module === module),
  );
  const holder = await holderOf(resolver, resolver.names.modules.own(head, 0), head);
  if (holder?.forwards && (isNew || head.language !== "rust")) return true;
  const others = [...(await variantsOf(workspace, head.path)), ...(isNew ? (holder?.paths.slice(1) ?? []) : [])];
  const texts = await Promise.all(others.map((path) => workspace.read(path)));
  const declares = new RegExp(`^(export|def|cp?def|class|\\w+!)\\W.*${wordPattern(name).source}`, "mu");
  return texts.some((text, index) => !/\.d\.\w+$|\.pyi$/.test(others[index] ?? "") && declares.test(text ?? ""));
}

/** Whether something out of view may still answer to a removed name. */
export async function mayRemain(resolver: Resolver, site: Occurrence, gone: Declaration, partial: boolean) {
  const { workspace, members } = resolver;
  const { dynamic, family, modules } = gone.file.facts;
  if (await isMadeAnew(resolver, gone.file, gone.name, gone.owner !== undefined)) return true;
  const isOwnUse = site.file.path === gone.file.path && gone.owner === undefined;
  if (isOwnUse && (await isAmbient(workspace, site.file, gone.name))) return true;
  if (partial && (await gainsParent(workspace, gone))) return true;
  // It was declared only where the system has none of its own.
  const guard = { c: "#\\s*if.*", ruby: "\\bdefined\\?\\W*" }[family];
  if (guard && new RegExp(`${guard}\\b${escapeRegex(gone.name)}\\b`).test(gone.file.code)) return true;
  if (family === "c") {
    // It may be declared now in a way that the grammar cannot read.
    const home =
      site.file.path === gone.file.path || workspace.deleted.has(gone.file.path)
        ? undefined
        : await workspace.file(gone.file.path);
    const isUnread =
      home && offsetsOf(home, gone.name).some((at) => !home.functionAt(home.lineAt(at)) && gone.kind !== "function");
    if (isUnread) return true;
  }
  if (family === "ruby" && (await isOpenEnded(workspace, gone))) return true;
  if (gone.kind === "function" && (await isDeclaredUnread(workspace, gone))) return true;
  const borrows = partial && (dynamic || modules === "folder" || family === "c");
  if (borrows && (!isDistinctive(gone.name) || (await answersAnything(resolver, gone)))) return true;
  if (gone.owner !== undefined && (await isTraitDefault(workspace, gone))) return true;
  // The object may be of a subclass that has the member.
  const namesakes = dynamic && gone.owner !== undefined ? await workspace.declared(gone.name, gone.file) : [];
  // It may have moved to the parent that could not be followed.
  if (partial && namesakes.some((one) => one.owner !== undefined && !isLeftover(one))) return true;
  const lineages = await Promise.all(
    namesakes.flatMap((one) => (one.parent && !isLeftover(one) ? [members.lineage([one.parent])] : [])),
  );
  return lineages.some(({ parents }) => parents.some(({ name }) => name === gone.owner));
}

/** A Ruby type in a file of another name may only have reopened a library's. And its file may now declare names at run time. */
async function isOpenEnded(workspace: Workspace, { kind, name, file }: Declaration): Promise<boolean> {
  if (kind === "type" && moduleName(file.path).replaceAll("_", "") !== name.toLowerCase()) return true;
  return /\b(const_set|const_missing|define_method)\b/.test((await workspace.read(file.path)) ?? "");
}

/** Some code has the look of declaring a function of that name, in a macro or where the grammar lost its way. */
export async function isDeclaredUnread(workspace: Workspace, { name, file: home }: Declaration): Promise<boolean> {
  const declares = new RegExp(`\\b(fn|fun|func|def|function) ${escapeRegex(name)}\\b`);
  const lines = (await workspace.mentions(name)).filter(
    ({ path, text }) => declares.test(text) && familyOf(path) === home.facts.family,
  );
  const unread = await flatMapAsync(lines, async ({ path, line }) => {
    const file = await workspace.file(path);
    const { start, end } = file?.rangeOfLine(line) ?? {};
    const isRead = file?.scopes.declarations.some((one) => one.line === line);
    return file && !isRead && declares.test(file.code.slice(start, end)) ? [line] : [];
  });
  return unread.length > 0;
}

export async function answersAnything(resolver: Resolver, gone: Declaration): Promise<boolean> {
  const [owner] = await resolver.enclosingTypes(gone.file, gone.nameAt);
  const { parents } = await resolver.members.lineage(declarationsOf(owner));
  return parents.some(hasCatchAll);
}

/** A trait has a method of that name, and it can be implemented for the type from anywhere. */
async function isTraitDefault(workspace: Workspace, { name, kind, file }: Declaration): Promise<boolean> {
  if (!file.facts.extensible || kind !== "function") return false;
  return (await workspace.declared(name, file)).some(
    (one) => !isLeftover(one) && /\btrait\b/.test(one.parent?.prefix ?? "") && one.file.code[one.end - 1] === "}",
  );
}

/** Its type has another list of parents now, and one of them is out of view. */
async function gainsParent(workspace: Workspace, { parent, file }: Declaration): Promise<boolean> {
  if (!parent) return false;
  const now = (await workspace.declaredIn([file.path], parent.name)).filter((one) => !isLeftover(one));
  return now.flatMap(writtenParents).some((base) => !writtenParents(parent).includes(base));
}

/** Java calls a Kotlin property through the accessors that the compiler writes for it. */
export async function isKotlinAccessor(resolver: Resolver, site: Occurrence, { name }: Declaration): Promise<boolean> {
  const [, initial, rest] = /^(?:get|set|(?=is))(\w)(.*)/.exec(name) ?? [];
  if (site.file.language !== "java" || !initial) return false;
  const types = declarationsOf(await resolver.receiverAt(site.file, site.end)).filter(
    (type) => type.file.language === "kotlin" && !isLeftover(type),
  );
  return !!(await resolver.members.find(types, initial.toLowerCase() + rest, "any"));
}
