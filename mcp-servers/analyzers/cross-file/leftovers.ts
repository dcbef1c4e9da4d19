import type { Change, ChangedFile } from "../../repo/index.js";
import {
  type Declaration,
  groupBy,
  isExported,
  type Leftovers,
  Resolver,
  type Symbols,
  Workspace,
} from "../../symbols/index.js";

/** All that a caller depends on. Two declarations with the same contract are the same to every caller. */
function contractOf(declaration: Declaration): string {
  const { namespace, qualifiedName, kind, owner, parameters } = declaration;
  const visible = owner !== undefined || isExported(declaration);
  return JSON.stringify([namespace, qualifiedName, kind === "function", kind === "type", visible, parameters]);
}

async function leftoversOf(file: ChangedFile, symbols: Symbols): Promise<Leftovers | undefined> {
  const base = await symbols.file(file.oldPath, "base");
  const moved = file.status === "deleted" || file.path !== file.oldPath;
  const head = moved ? undefined : await symbols.file(file.path);
  if (!base || (!moved && !head)) return undefined;
  const now = groupBy(head?.declarations ?? [], ({ name }) => name);
  const edited = file.hunks.flatMap(({ lines }) =>
    lines.filter(({ kind }) => kind !== " ").map(({ oldLine }) => oldLine),
  );
  const namespaces = new Set(head?.declarations.map(({ namespace }) => namespace));
  // What a grammar loses after a syntax error is not gone: the change must have touched it, or what holds it.
  const isTouched = (one: Declaration) => {
    const [from, to] = [base.lineAt(one.start), base.lineAt(one.headerEnd)];
    return (
      !namespaces.has(one.namespace) ||
      edited.some((line) => from <= line && line <= to) ||
      (!!one.parent && declarations.includes(one.parent))
    );
  };
  const declarations: Declaration[] = [];
  for (const one of base.declarations) {
    if (one.local || one.owner === "" || !isTouched(one)) continue;
    if (!now.get(one.name)?.some((other) => contractOf(other) === contractOf(one))) declarations.push(one);
  }
  const stillExported = new Set(
    head?.imports.filter(({ exported }) => exported).map(({ local, module }) => (local === "*" ? module : local)),
  );
  const exports = base.imports.filter(
    ({ exported, local, module }) => exported && !stillExported.has(local === "*" ? module : local),
  );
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
