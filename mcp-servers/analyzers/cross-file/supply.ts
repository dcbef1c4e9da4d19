// Whether something other than its declaration supplies a name that the change removed.

import { countMatches, escapeRegex, someAsync, unpaired } from "../../../util/index.js";
import {
  anyLetters,
  codeFactsOf,
  type Declaration,
  declarationsOf,
  hasCatchAll,
  hasWord,
  holderOf,
  isAlias,
  isAmbient,
  isDistinctive,
  isLeftover,
  isPresent,
  isTranslatedFor,
  linesHolding,
  moduleAround,
  type Occurrence,
  offsetsOf,
  type Resolver,
  type SourceFile,
  variantsOf,
  type Workspace,
  writtenParents,
} from "../../symbols/index.js";
import { mayFit } from "./fit.js";
import { isMemberAccess } from "./member-access.js";

/** How often a file spells a name where a macro, a pattern or reflection could make a declaration of it. */
function looseSpellings(file: SourceFile, name: string): number {
  const outsideFunctions = offsetsOf(file, name).filter(
    (at) =>
      !file.declaresAt(at) &&
      !file.inImport(at) &&
      !isMemberAccess({ file, at }) &&
      !file.around(at).some(({ shape, members }) => shape.kind === "function" || members.length === 0),
  );
  const quoted = anyLetters(`(["']|(?<!:):|%[iIwW][[(][\\w\\s]*)${escapeRegex(name)}(?![\\w.])`, "g");
  return outsideFunctions.length + (file.facts.dynamic ? countMatches(file.text, quoted) : 0);
}

/** Whether head has a macro, annotation or piece of reflection that base has not. */
function gainsGenerator(base: SourceFile, head: SourceFile, isMember: boolean): boolean {
  const { inModule, inType } = head.facts.generates;
  const pattern = isMember ? inType : inModule;
  const generatorsIn = ({ text }: SourceFile) => (pattern ? [...text.matchAll(pattern)] : []);
  return unpaired(generatorsIn(head), generatorsIn(base), ([whole]) => whole).length > 0;
}

/** Whether the file that lost a name may now have it in a way that is not read as a declaration. */
export async function isMadeAnew(resolver: Resolver, base: SourceFile, name: string, isMember: boolean) {
  const { workspace } = resolver;
  const head = await workspace.headFile(base.path);
  if (!head) return false;
  if (looseSpellings(head, name) > looseSpellings(base, name) || gainsGenerator(base, head, isMember)) return true;
  if (isMember || head.facts.modules !== "file") return false;
  // In a tree of modules wildcards are mostly private, so only a new one may be what takes the name's place.
  const isNew = head.imports.some(
    ({ local, module }) => local === "*" && !base.imports.some((old) => old.module === module),
  );
  const holder = await holderOf(resolver, moduleAround(head, 0), head);
  if (holder?.forwards && (isNew || !head.facts.moduleTree)) return true;
  const others = [...(await variantsOf(workspace, head.path)), ...(isNew ? (holder?.paths.slice(1) ?? []) : [])];
  const declares = (line: string) => /^(export|def|cp?def|class|\w+!)\W/.test(line) && hasWord(line, name);
  return someAsync(
    others,
    async (path) =>
      !head.facts.typings?.test(path) && linesHolding(path, await workspace.text(path), [name], declares).length,
  );
}

/** Whether something out of view may still answer to a removed name. */
export async function mayRemain(resolver: Resolver, site: Occurrence, gone: Declaration, partial: boolean) {
  const { workspace, members } = resolver;
  const { dynamic, marksOverrides, mayOutlive } = gone.file.facts;
  if (await isMadeAnew(resolver, gone.file, gone.name, gone.owner !== undefined)) return true;
  const isOwnUse = site.file.path === gone.file.path && gone.owner === undefined;
  if (isOwnUse && (await isAmbient(workspace, site.file, gone.name))) return true;
  if (partial && (await gainsParent(workspace, gone))) return true;
  if (await mayOutlive?.(workspace, gone, site)) return true;
  if (gone.kind === "function" && (await isDeclaredUnread(workspace, gone))) return true;
  const borrows = partial && !marksOverrides;
  if (borrows && (!isDistinctive(gone.name) || (await answersAnything(resolver, gone)))) return true;
  if (gone.owner !== undefined && (await isTraitDefault(workspace, gone))) return true;
  // The object may be of a subclass that has the member.
  const namesakes = dynamic && gone.owner !== undefined ? await workspace.namesakesOf(gone) : [];
  // It may have moved to the parent that could not be followed.
  if (partial && namesakes.some((one) => one.owner !== undefined)) return true;
  return someAsync(
    namesakes,
    async ({ parent }) => parent && (await members.lineage([parent])).parents.some(({ name }) => name === gone.owner),
  );
}

/** A block adds a member that suits the use to a library's type or to an alias. What inherits from those is out of view. */
export async function isAddedAbove({ workspace }: Resolver, site: Occurrence, gone: Declaration): Promise<boolean> {
  if (!gone.file.facts.extensionBlocks || gone.owner === undefined) return false;
  const suiting = (await workspace.namesakesOf(gone)).filter((one) => mayFit(one, site));
  const extended = suiting.flatMap(({ parent }) => (parent?.shape.kind === "block" ? parent.name : []));
  return someAsync(extended, async (name) => (await workspace.declared(name, gone.file)).every(isAlias));
}

/** Some code has the look of declaring a function of that name, in a macro or where the grammar lost its way. */
export async function isDeclaredUnread(workspace: Workspace, { name, file: home }: Declaration): Promise<boolean> {
  const declares = (path: string, text: string) => hasWord(text, `${codeFactsOf(path)?.functionKeyword} ${name}`);
  const lines = (await workspace.mentionsIn(home.facts.family, name)).filter(({ path, text }) => declares(path, text));
  return someAsync(lines, async ({ path, line }) => {
    const file = await workspace.file(path);
    const isRead = file?.scopes.declarations.some((one) => one.line === line);
    return file && !isRead && declares(path, file.codeOfLines(line));
  });
}

export async function answersAnything(resolver: Resolver, gone: Declaration): Promise<boolean> {
  const { parents } = await resolver.members.lineage(await resolver.typeAround(gone.file, gone.nameAt));
  return parents.some(hasCatchAll);
}

/** A trait has a method of that name, and it can be implemented for the type from anywhere. */
async function isTraitDefault(workspace: Workspace, gone: Declaration): Promise<boolean> {
  const { kind, file } = gone;
  if (!file.facts.traits || kind !== "function") return false;
  return (await workspace.namesakesOf(gone)).some(
    (one) => one.parent && file.facts.isInterface?.(one.parent) && one.file.code[one.end - 1] === "}",
  );
}

/** Its type has another list of parents now, and one of them is out of view. */
async function gainsParent(workspace: Workspace, { parent, file }: Declaration): Promise<boolean> {
  if (!parent) return false;
  const now = (await workspace.declaredIn([file.path], parent.name)).filter(isPresent);
  return now.flatMap(writtenParents).some((base) => !writtenParents(parent).includes(base));
}

/** A property that is declared in another language is called through the accessors that its compiler writes. */
export async function isGeneratedAccessor(resolver: Resolver, { file, end }: Occurrence, { name }: Declaration) {
  const field = file.facts.fieldBehind?.(name);
  if (!field) return false;
  const types = declarationsOf(await resolver.receiverAt(file, end)).filter(
    (type) => isTranslatedFor(type.file, file) && !isLeftover(type),
  );
  return !!(await resolver.members.find(types, field, "any"));
}
