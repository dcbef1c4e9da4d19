import { groupBy } from "../../../util/index.js";
import { type Change, type ChangedFile, type DiffLine, linesOf } from "../../repo/index.js";
import {
  type Declaration,
  type ImportAt,
  indentOf,
  type Leftovers,
  looksLikeImport,
  offsetsOf,
  Resolver,
  type SourceFile,
  type Symbols,
  Workspace,
} from "../../symbols/index.js";
import { isVisible } from "./targets.js";

/** All that a caller depends on. Two declarations with the same contract are the same to every caller. */
function contractOf(declaration: Declaration): string {
  const { namespace, qualifiedName, kind, parameters } = declaration;
  const visible = isVisible(declaration);
  return JSON.stringify([namespace, qualifiedName, kind === "function", kind === "type", visible, parameters]);
}

/** Whether an edited line lies in the body of a function, going by head alone. Most do, and then base need not be parsed. */
function isInBody(head: SourceFile, { kind, text, newLine }: DiffLine): boolean {
  if (!text.trim()) return true;
  if (head.facts.modules === "namespace" && /^(import|use|#include|using)\b/.test(text) && looksLikeImport(text))
    return true;
  // A removed line stood between this line and the one before it.
  const holder = head.functionAt(kind === "+" ? newLine : newLine - 1);
  if (!holder || head.lineAt(holder.headerEnd) >= newLine) return false;

  return indentOf(text) > indentOf(head.textOfLines(holder.line));
}

/** Head still opens a line with the same words, but the grammar, tripped by a macro or by new syntax, saw no declaration. */
function isUnread({ file, kind, nameAt, name }: Declaration, head: SourceFile): boolean {
  const opening = file.codeBefore(nameAt + name.length).trim();
  if ((kind !== "function" && kind !== "type") || opening === name) return false;
  return offsetsOf(head, opening).some((at) => {
    const startsLine = !head.codeBefore(at).trim();
    return startsLine && !head.declarations.some((one) => one.nameAt === at + opening.length - name.length);
  });
}

function goneDeclarations(base: SourceFile, head: SourceFile | undefined, edits: DiffLine[]): Declaration[] {
  const now = groupBy(head?.declarations ?? [], ({ qualifiedName }) => qualifiedName);
  const edited = new Set(edits.map(({ oldLine }) => oldLine));
  const namespaces = new Set(head?.declarations.map(({ namespace }) => namespace));
  const gone = new Set<Declaration>();
  // What a grammar loses after a syntax error is not gone: the change must have touched it, or what holds it.
  const isTouched = (one: Declaration) => {
    if (!namespaces.has(one.namespace) || (one.parent && gone.has(one.parent))) return true;
    // Parameters that are implied stand in the body.
    const last = base.lineAt(one.kind === "type" && base.facts.impliedParameters?.(one) ? one.end : one.headerEnd);
    for (let line = base.lineAt(one.start); line <= last; line++) if (edited.has(line)) return true;
    return false;
  };
  for (const one of base.declarations) {
    if (one.local || one.owner === "" || !isTouched(one)) continue;
    const successors = now.get(one.qualifiedName);
    const stays = successors ? successors.map(contractOf).includes(contractOf(one)) : head && isUnread(one, head);
    if (!stays) gone.add(one);
  }
  return [...gone];
}

async function leftoversOf(file: ChangedFile, symbols: Symbols): Promise<Leftovers | undefined> {
  const moved = file.status === "deleted" || file.path !== file.oldPath;
  const head = moved ? undefined : await symbols.file(file.path);
  const edits = linesOf(file, "+", "-");
  if (!moved && (!head || edits.every((line) => isInBody(head, line)))) return undefined;
  const base = await symbols.file(file.oldPath, "base");
  if (!base) return undefined;
  const declarations = goneDeclarations(base, head, edits);
  const passedOn = ({ local, module }: ImportAt) => (local === "*" ? module : local);
  const stillExported = new Set(head?.imports.filter(({ exported }) => exported).map(passedOn));
  const exports = base.imports
    .filter((item) => item.exported && !stillExported.has(passedOn(item)))
    .filter(({ local }) => !head?.facts.exportLists?.exportsValue(head, local))
    // The object that the file now is may be that very value.
    .filter(({ unnamed }) => !(unnamed && head?.facts.exportLists?.isOwnDefault(head.code)));
  return { base, declarations, exports };
}

/** A resolver for head in which all that the change took away can still be found, marked as gone. */
export async function resolverWithLeftovers(change: Change, symbols: Symbols): Promise<Resolver> {
  const edited = change.files.filter(({ status, unreadable }) => status !== "added" && !unreadable);
  const found = await Promise.all(edited.map((file) => leftoversOf(file, symbols)));
  const leftovers = new Map(found.flatMap((one) => (one ? [[one.base.path, one] as const] : [])));
  const present = new Set(change.files.filter(({ status }) => status !== "deleted").map(({ path }) => path));
  const deleted = new Set(edited.map(({ oldPath }) => oldPath).filter((path) => !present.has(path)));
  return new Resolver(new Workspace(change.head, symbols, leftovers, deleted));
}
