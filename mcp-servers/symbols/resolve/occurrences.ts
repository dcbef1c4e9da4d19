import { posix } from "node:path";
import { escapeRegex, identifier, unique, uniqueBy } from "../../../util/index.js";
import { saysPrivate } from "../languages/facts/checks.js";
import { codeFactsOf, familyOf, moduleName } from "../languages/index.js";
import { nearestFirst } from "../paths.js";
import { type Declaration, isExported } from "../source/declarations.js";
import { type Call, callAfter, offsetsOf } from "../source/expressions.js";
import { anyLetters, memberSign } from "../source/letters.js";
import { holds, type Range } from "../source/parts.js";
import type { SourceFile } from "../source/source-file.js";
import { isDistinctive, looksLikeComment, mayDeclare } from "../source/words.js";
import { type Meaning, unknown } from "./meaning.js";
import type { Resolver } from "./resolver.js";
import { pathsOf, type Workspace } from "./workspace.js";

/** A name in code that does not declare it. */
export interface Occurrence {
  file: SourceFile;
  /** As written here, which under an alias is not the declared name. */
  name: string;
  at: number;
  end: number;
  line: number;
  call: Call | undefined;
  /** The call is on the name of a type, and so may pass its object as an argument. Only `withReceiver` finds that out. */
  isOnType?: true;
}

export function occurrenceAt(file: SourceFile, name: string, at: number): Occurrence {
  const end = at + name.length;
  return { file, name, at, end, line: file.lineAt(at), call: callAfter(file, end) };
}

export function occurrencesIn(file: SourceFile, name: string): Occurrence[] {
  const goesOn = (end: number) => file.facts.bareCalls?.goesOn.test(file.code.slice(end, end + 2));
  return offsetsOf(file, name)
    .filter((at) => !file.declaresAt(at) && !goesOn(at + name.length))
    .map((at) => occurrenceAt(file, name, at));
}

const anyName = new RegExp(`(?<!\\w)${identifier.source}`, "gu");

/** Every word in a stretch of code, less the names that it declares. */
export function occurrencesBetween(file: SourceFile, { start, end }: Range): Occurrence[] {
  const word = file.facts.bareCalls?.word ?? anyName;
  return [...file.code.slice(start, end).matchAll(word)].flatMap(({ 0: name, index }) =>
    file.declaresAt(start + index) ? [] : occurrenceAt(file, name, start + index),
  );
}

/** Empty at the root, which others know by a name that the paths do not show. */
export const folderName = (path: string): string => path.split("/").at(-2) ?? "";

/** How an import of a file's package ends. Empty at the root, where nothing tells it from others. */
const importEnding = (path: string) => folderName(path) && `${folderName(path)}"`;

/** Whether a file is in the folder of `home`, or names that folder or its module. */
export function isNear(file: SourceFile, { path, facts }: SourceFile): boolean {
  const ending = importEnding(path);
  const names = facts.modules === "folder" ? [ending && `/${ending}`] : [folderName(path), moduleName(path)];
  return posix.dirname(file.path) === posix.dirname(path) || names.some((name) => name && file.text.includes(name));
}

/** Whether its users spell the name of a type, which is telling however common it is. */
export const isKnownByType = ({ kind, isConstructor }: Declaration): boolean => kind === "type" || isConstructor;

/** From where a declaration can be named. */
export function reachOf(declaration: Declaration): "file" | "folder" | "repository" {
  const { prefix, local, file, name, owner, parent } = declaration;
  if (local || name.startsWith("#")) return "file";
  if (file.facts.staysInFolder?.(declaration)) return "folder";
  if (saysPrivate(prefix)) {
    return /\btrait\b/.test(parent?.prefix ?? "")
      ? "repository"
      : /\bpartial\b/.test(parent?.prefix ?? "")
        ? "folder"
        : "file";
  }
  const listed = /\bdefault\b/.test(prefix) || file.exportsOf(name).length > 0;
  return owner === undefined && !isExported(declaration) && !listed ? "file" : "repository";
}

/** What the users of a file's name must spell. A default export is imported under any name. */
export const searchWord = (name: string, path: string): string => (name === "default" ? moduleName(path) : name);

const maxUnrelatedFiles = 40;

/** The files that hold a name. For a common one, those that name its type or module too, and the nearest few others. */
async function filesWith(workspace: Workspace, target: Declaration, name: string, maxFiles: number) {
  const { path, facts } = target.file;
  const reach = reachOf(target);
  const lines = reach === "repository" ? await workspace.mentions(searchWord(name, path)) : [];
  const beside = reach === "folder" ? await workspace.filesIn(posix.dirname(path)) : [];
  const all = unique([path, ...beside, ...pathsOf(lines.filter(({ text }) => !looksLikeComment(text)))]).filter(
    (other) => familyOf(other) === facts.family && !workspace.deleted.has(other),
  );
  const texts = new Map(await Promise.all(all.map(async (other) => [other, await workspace.text(other)] as const)));
  const holding = nearestFirst(all, path).filter((other) => name === "default" || texts.get(other)?.includes(name));
  const inPackage = facts.modules === "folder" && target.owner === undefined;
  const folder = posix.dirname(path);
  // Where every folder has a `component.js`, it is the folder that tells them apart.
  const namesakes = (await workspace.index()).byStem.get(moduleName(path))?.length ?? 0;
  const byFolder = namesakes > maxUnrelatedFiles && folder !== "." && !!facts.importsPaths;
  const module = byFolder ? folderName(path) : moduleName(path);
  // Outside its package, a name is seen only by files that import the package.
  const anchor = inPackage ? importEnding(path) : (target.owner ?? module);
  const isBeside = (other: string) =>
    byFolder ? other.startsWith(`${folder}/`) : facts.modules === "folder" && posix.dirname(other) === folder;
  const related = new Set(holding.filter((other) => texts.get(other)?.includes(anchor) || isBeside(other)));
  const hasNamesakes =
    target.owner !== undefined &&
    pathsOf(lines.filter((match) => match.path !== path && mayDeclare(match.text, name))).length > 0;
  const isOwnAnchor = (isDistinctive(name) && !hasNamesakes) || isKnownByType(target);
  const asMember = new RegExp(`${memberSign}\\s*${escapeRegex(name)}`);
  const isConfined = inPackage || (!isOwnAnchor && /\bprotected\b/.test(target.prefix));
  const mayUse = (other: string) =>
    isOwnAnchor || target.owner === undefined || facts.implicitSelf || asMember.test(texts.get(other) ?? "");
  const others = isConfined ? [] : holding.filter((other) => !related.has(other) && mayUse(other));
  const likely = [...related, ...(isOwnAnchor ? others : [])];
  const paths = [...likely, ...(isOwnAnchor ? [] : others.slice(0, maxUnrelatedFiles))].slice(0, maxFiles);
  return { paths, unread: Math.max(likely.length - maxFiles, 0) };
}

/**
 * Where a declaration's name, or an alias of it, stands in code. `unread` counts the likely files beyond `maxFiles`.
 * With `callsOnly`, files that plainly neither call nor rename it are not parsed.
 */
export async function occurrencesOf(workspace: Workspace, target: Declaration, maxFiles: number, callsOnly = false) {
  const { path } = target.file;
  const name = target.calledAs;
  const home = await workspace.file(path);
  const exportedAs = [home, target.file].flatMap((file) => file?.exportsOf(name) ?? []);
  const names = new Set([name, ...exportedAs.map(({ local }) => local)]);
  const occurrences: Occurrence[] = [];
  const needsBrackets = (other: string) => {
    const { bareCalls, trailingBlock, exportLists } = codeFactsOf(other) ?? {};
    return callsOnly && !bareCalls && !trailingBlock && !exportLists;
  };
  let unread = 0;
  for (const wanted of names) {
    const { paths, unread: left } = await filesWith(workspace, target, wanted, maxFiles);
    unread += left;
    const mayCall = anyLetters(`\\b${escapeRegex(wanted)}(\\s*(::|!)?[(<[]|\\s+as\\s)`);
    const parse = async (other: string) =>
      !needsBrackets(other) || mayCall.test(await workspace.text(other)) ? workspace.file(other) : undefined;
    for (const file of await Promise.all(paths.map(parse))) {
      if (!file) continue;
      const renames =
        target.owner !== undefined && !target.isConstructor
          ? []
          : file.imports.filter((item) => item.member === wanted && item.local !== wanted);
      const imported = renames.filter((item) => wanted !== "default" || item.module.includes(moduleName(path)));
      for (const item of imported)
        if (item.exported && item.local !== "default" && names.size < 6) names.add(item.local);
      const locals = new Set([wanted, ...imported.map(({ local }) => local)]);
      locals.delete("default");
      for (const local of locals) occurrences.push(...occurrencesIn(file, local));
    }
  }
  return { occurrences: uniqueBy(occurrences, ({ file, at }) => `${file.path} ${at}`), unread };
}

/** What an occurrence refers to. In an import statement that is what it imports. */
export async function meaningOf(resolver: Resolver, { file, name, at, end, call }: Occurrence): Promise<Meaning> {
  const item = file.imports.find((found) => holds(found, at) && (found.member ?? found.local) === name);
  if (item && file.inImport(at)) return (await resolver.names.imported(file, item)) ?? unknown;
  const before = file.codeBefore(at, 200);
  const { typeSign } = file.facts;
  const isType =
    anyLetters(/\b(new|extends|implements|instanceof)\s+[\w.\\]*$/).test(before) ||
    (typeSign && file.code.startsWith(typeSign, end));
  return resolver.meaningAt(file, end, isType ? "type" : call ? "call" : "any");
}

/** A call, with what must be looked up before its arguments can be counted. */
export async function withReceiver<Site extends Occurrence>(resolver: Resolver, site: Site): Promise<Site> {
  const isOnType = site.call && (await site.file.facts.objectParameter?.isCalledOnType?.(resolver, site));
  return isOnType ? { ...site, isOnType } : site;
}
