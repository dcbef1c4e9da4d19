// Names on added lines that the resolver does not find. Whether that proves anything is decided elsewhere.

import { flatMapAsync, range } from "../../../util/index.js";
import {
  anyLetters,
  chainEndingAt,
  declarationsOf,
  type Holder,
  holderOf,
  type ImportAt,
  isDistinctive,
  type Meaning,
  moduleAround,
  type Occurrence,
  offsetsOf,
  type Resolver,
  type SourceFile,
  wordOffsets,
} from "../../symbols/index.js";
import { isMention } from "./attribution.js";
import { isMemberAccess } from "./member-access.js";
import type { NewCode } from "./new-code.js";

/** A name that the resolver did not find in the module, package or type that it is taken from. */
export interface Miss {
  site: Pick<Occurrence, "file" | "name" | "line">;
  holder: Holder;
  how: "import" | "member" | "bare call";
  /** The holder is written out, or is the declared type of a variable, and was not inferred. */
  isDirect: boolean;
  /** It is looked up on a type's name or in the type itself, where no extension method applies. */
  isStatic?: boolean;
}

const isFound = ({ is }: Meaning) => is === "declared" || is === "variable" || is === "module" || is === "withdrawn";

const mayBeNamesake = ({ workspace }: Resolver, meaning: Meaning, { facts }: SourceFile) =>
  meaning.is === "module" && facts.mayBeNamesake?.(workspace, meaning);

/** Of `a::b::c`, an import of `b` when it is there that the path breaks off. */
async function shortestMiss(resolver: Resolver, file: SourceFile, item: ImportAt): Promise<ImportAt> {
  const [, module, member] = anyLetters(/^(.+)\.(\w+)$/).exec(item.module) ?? [];
  const breaksOff = file.facts.moduleTree && module && (await resolver.names.sourceOf(file, item)).is === "unknown";
  return breaksOff ? shortestMiss(resolver, file, { ...item, module, member }) : item;
}

async function missedImports({ quick }: NewCode, file: SourceFile, wanted: (line: number) => boolean): Promise<Miss[]> {
  const touched = file.imports.filter(({ start, end }) => {
    const { fromLine, toLine } = file.spanOf({ start, end });
    return range(fromLine, toLine).some(wanted);
  });
  return flatMapAsync(touched, async (written) => {
    const item = await shortestMiss(quick, file, written);
    const { member: name, module, start, end } = item;
    const line = file.lineAt(start + (wordOffsets(file.text.slice(start, end), name ?? "")[0] ?? 0));
    if (!name || !module || !(wanted(line) || wanted(file.lineAt(start)) || wanted(file.lineAt(end - 1)))) return [];
    // Where the grammar loses an inner module, an import from the file around it seems to lead out of the file.
    const isFromParent = module === file.facts.moduleTree?.parent;
    if (isFromParent && offsetsOf(file, name).some((at) => at < start && !file.inImport(at))) return [];
    if (file.facts.exportLists?.isHarmless(file, item)) return [];
    const source = await quick.names.sourceOf(file, item);
    const found = await quick.names.imported(file, item);
    if (found && isFound(found) && !(name === "default" && found.is === "module")) return [];
    const home = name === "default" && source.is === "module" && (await quick.workspace.file(source.path ?? ""));
    if (home && file.facts.exportLists?.isOwnDefault(home.code)) return [];
    const isNamesake = !module.startsWith(".") && (await mayBeNamesake(quick, source, file));
    const holder = isNamesake ? undefined : await holderOf(quick, source, file);
    return holder ? [{ site: { file, name, line }, holder, how: "import", isDirect: true }] : [];
  });
}

async function missedMembers({ quick }: NewCode, sites: Occurrence[]): Promise<Miss[]> {
  return flatMapAsync(sites, async (site) => {
    const { file, end, name, call } = site;
    if (!isMemberAccess(site) || isMention(site) || /^__\w+__$/.test(name)) return [];
    const steps = chainEndingAt(file, end);
    const outer = await quick.receiverAt(file, end);
    // A wrapper has members of its own, as a library can give any type where that is allowed.
    const receiver =
      outer.is === "outside" && outer.transparent && file.facts.extensible && outer.holds ? await outer.holds() : outer;
    // A part of a namespace's name says nothing until the whole is read, which an import does.
    if (receiver.is === "namespace" && file.facts.modules === "namespace") return [];
    const isObject = receiver.is === "declared" || file.facts.exportLists;
    if (isObject && file.facts.implicitMembers?.test(name)) return [];
    if (await mayBeNamesake(quick, receiver, file)) return [];
    if (receiver.is === "outside" || receiver.is === "unknown") return [];
    // A default import resolves to its module too, though it can be any object.
    const isWholeModule = file.imports.some(({ local, member }) => local === steps.at(-2)?.name && !member);
    if (receiver.is === "module" && file.facts.exportLists && !isWholeModule) return [];
    if (isFound(await quick.meaningAt(file, end, call ? "call" : "any"))) return [];
    const holder = await holderOf(quick, receiver, file);
    const isDirect = steps.length === 2 && !!steps[0]?.name && !steps[0]?.called && !steps[0]?.indexed;
    const isStatic =
      isDirect && file.facts.extensionFunctions?.objectsOnly && holder?.types[0]?.name === steps[0]?.name && !call;
    return holder ? [{ site, holder, how: "member", isDirect, isStatic }] : [];
  });
}

/** Where a bare name is looked up. */
async function scopeAt(resolver: Resolver, { file, at }: Occurrence): Promise<Meaning> {
  if (file.facts.implicitSelf)
    return { is: "declared", declarations: (await resolver.enclosingTypes(file, at)).flatMap(declarationsOf) };
  return file.facts.modules === "file" ? moduleAround(file, at) : { is: "namespace", name: file.namespaceAt(at) };
}

function missedCalls({ quick }: NewCode, sites: Occurrence[]): Promise<Miss[]> {
  return flatMapAsync(sites, async (site): Promise<Miss[]> => {
    const { file, at, end, name, call } = site;
    if (!call || !isPlainCall(file, at, name) || isMemberAccess(site) || !isDistinctive(name)) return [];
    // Attributes look like calls.
    if (/^\s*#?\[/.test(file.codeBefore(at))) return [];
    if (file.isBuiltin(name) || file.facts.implicitMembers?.test(name)) return [];
    if (!file.facts.seesAllCallees?.(site) || isFound(await quick.meaningAt(file, end, "call"))) return [];
    const holder = await holderOf(quick, await scopeAt(quick, site), file);
    return holder ? [{ site, holder, how: "bare call", isDirect: true, isStatic: true }] : [];
  });
}

/** Among the imports on the wanted lines, and among these words. */
export const missesIn = async (
  code: NewCode,
  file: SourceFile,
  wanted: (line: number) => boolean,
  sites: Occurrence[],
): Promise<Miss[]> => [
  ...(await missedImports(code, file, wanted)),
  ...(await missedMembers(code, sites)),
  ...(await missedCalls(code, sites)),
];

/** Whether a name starts an expression, and a bracket follows it at once. */
export const isPlainCall = (file: SourceFile, at: number, name: string): boolean =>
  file.code[at + name.length] === "(" &&
  /(^|[\n(,={;!+&|?]|\b(return|await|go|defer|if))[ \t]*$/.test(file.codeBefore(at, 40));
