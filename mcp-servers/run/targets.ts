import { lineSpan, type Span } from "../../policies/index.js";
import { flatMapAsync } from "../../util/index.js";
import { changedFiles, workspaceOf } from "../analyzers/changed-code.js";
import { type ChangedFile, linesOf, numberOf, roleOf, signOf } from "../repo/index.js";
import {
  type Declaration,
  declarationsOf,
  holds,
  lineOf,
  meaningOf,
  type Occurrence,
  occurrencesOf,
  offsetsOf,
  Resolver,
  type Side,
  type SourceFile,
  sameSymbol,
} from "../symbols/index.js";
import { type Callable, type Calling, runLanguageOf } from "./languages/index.js";
import { statementAround } from "./nodes.js";
import { functionId } from "./ran.js";
import type { RunContext } from "./types.js";

/** A function that both sides can call, and whose behaviour the change may alter. */
export interface Target {
  calling: Calling;
  base: Callable;
  head: Callable;
  /** The changed statements, on either side. A run counts once it has been through one. */
  goals: Span[];
  /** Where a remark about it belongs. */
  at: Span;
  /** For an unchanged caller, the changed functions that it calls. */
  callees: Target[];
  /** Where its name stands in head. */
  uses: Occurrence[];
}

const maxChanged = 12;
const maxCallers = 6;
/** Of one changed function. */
const maxUses = 3;
const maxFilesRead = 12;

export const pathOf = ({ declaration }: Callable): string => declaration.file.path;

export const idOf = (callable: Callable): string => functionId(pathOf(callable), callable.symbol);

/** The runs that a proof through this function rests on. A caller shows only what its callees do. */
export const runsBehind = (target: Target): string[] => [target, ...target.callees].map(({ head }) => idOf(head));

/** A method that its class now inherits, or gets in some other way. Base's declaration serves for both sides. */
export const isRemoved = ({ base, head }: Target): boolean => base === head;

export const isInside = (
  { head: { nested, declaration } }: Target,
  { head: { declaration: outer } }: Target,
): boolean =>
  !!nested && outer.file === declaration.file && outer.start < declaration.start && declaration.end <= outer.end;

export const changedSources = (context: RunContext): ChangedFile[] => changedFiles(context, ["source"]);

/** `targets` are changed functions, then their callers. `leftOut` are those beyond the limits. */
export async function findTargets(context: RunContext): Promise<Record<"targets" | "leftOut", Target[]>> {
  const all = await flatMapAsync(changedSources(context), (file) => changedIn(file, context));
  const changed = all.slice(0, maxChanged);
  const resolver = new Resolver(workspaceOf(context));
  const withUses = async (target: Target) => {
    const { declaration, nested } = target.head;
    const named = declaration.name && !nested && !isRemoved(target);
    if (named) target.uses = (await occurrencesOf(resolver.workspace, declaration, maxFilesRead)).occurrences;
  };
  await Promise.all(changed.map(withUses));

  const callers: Target[] = [];
  const leftOut = all.slice(maxChanged);
  const among = (targets: Target[], callable: Callable) => targets.find(({ head }) => idOf(head) === idOf(callable));
  // Each changed function gets one caller before any gets two. Callers in other files come first.
  const turns = changed.flatMap((callee) =>
    callee.uses
      .filter(({ file, at }) => roleOf(file.path) === "source" && !file.inImport(at))
      .sort((a, b) => Number(a.file.path === callee.at.path) - Number(b.file.path === callee.at.path))
      .map((use, turn) => ({ callee, use, turn })),
  );
  for (const { callee, use, turn } of turns.sort((a, b) => a.turn - b.turn)) {
    const { calling, goals } = callee;
    const head = calling.callablesOf(use.file).find(({ declaration }) => holds(declaration, use.at));
    const known = head && among(callers, head);
    const isWanted = turn < maxUses && (known ? !known.callees.includes(callee) : callers.length < maxCallers);
    if (!head || (known && !isWanted) || among(all, head)) continue;
    if (!(await isDirectUse(resolver, use, callee.head.declaration))) continue;
    known?.callees.push(callee);
    known?.goals.push(...goals);
    const base = !known && twinOf(head, calling, await context.symbols.file(use.file.path, "base"));
    const at = lineSpan(use.file.path, use.line);
    if (base)
      (isWanted ? callers : leftOut).push({ calling, base, head, goals: [...goals], at, callees: [callee], uses: [] });
  }
  return { targets: [...changed, ...callers], leftOut };
}

/** A use through a parent type or an interface does not count, since a run of it may reach another body. */
export const isDirectUse = async (resolver: Resolver, use: Occurrence, target: Declaration): Promise<boolean> =>
  declarationsOf(await meaningOf(resolver, use)).some(
    (found) => sameSymbol(found, target) || (target.isConstructor && found === target.parent),
  );

const twinOf = ({ symbol }: Callable, calling: Calling, file: SourceFile | undefined) =>
  file && onlyOne(calling.callablesOf(file).filter((other) => other.symbol === symbol));

const onlyOne = <T>(items: T[]) => (items.length === 1 ? items[0] : undefined);

async function changedIn(changed: ChangedFile, { symbols }: RunContext): Promise<Target[]> {
  const calling = runLanguageOf(changed.path)?.calling;
  const [base, head] = calling ? [await symbols.file(changed.oldPath, "base"), await symbols.file(changed.path)] : [];
  if (!calling || !base || !head) return [];
  const [before, after] = [calling.callablesOf(base), calling.callablesOf(head)];
  const offsets = { base: changedOffsets(changed, base, before), head: changedOffsets(changed, head, after) };
  const kept = after.flatMap((callable) => {
    const twin = twinOf(callable, calling, head) && twinOf(callable, calling, base);
    if (!twin) return [];
    const goalsOf = (side: Side, { declaration }: Callable) =>
      offsets[side]
        // A wrapper may stand before it on its first line.
        .map((at) =>
          declaration.file.lineAt(at) === declaration.file.lineAt(declaration.start) ? declaration.start : at,
        )
        .filter((at) => holds(declaration, at))
        .flatMap((at) => statementAt(declaration, at, calling) ?? []);
    const goals = [...goalsOf("head", callable), ...goalsOf("base", twin)];
    const [first] = goals;
    if (!first) return [];
    const removal = linesOf(changed).find(({ oldLine }) => oldLine >= first.toLine);
    const { fromLine, toLine } = head.spanOf(callable.declaration);
    const line = first.side ? Math.min(Math.max(removal?.newLine ?? 0, fromLine), toLine) : first.toLine;
    return { calling, base: twin, head: callable, goals, at: lineSpan(head.path, line), callees: [], uses: [] };
  });
  const removed = before.flatMap((method) => {
    const { form, owner, symbol, declaration } = method;
    const isGone = form === "method" && base.path === head.path && !after.some((other) => other.symbol === symbol);
    const heir = head.declarations.find(({ qualifiedName }) => qualifiedName === owner?.qualifiedName);
    if (!isGone || !heir?.part("bases").length) return [];
    const at = lineSpan(head.path, heir.line);
    return { calling, base: method, head: method, goals: [base.spanOf(declaration)], at, callees: [], uses: [] };
  });
  return [...kept, ...removed];
}

/** Where each changed line's code starts, and where a constant that changed is used. */
function changedOffsets(changed: ChangedFile, file: SourceFile, callables: Callable[]): number[] {
  const lines = linesOf(changed, signOf(file.side));
  const offsets = lines.flatMap((line) => {
    const at = file.startOfLine(numberOf(line));
    return line.text.trim() && !file.inComment(at) ? [at + leadingWords(line.text)] : [];
  });
  const constants = file.declarations.filter(
    (declaration) =>
      !declaration.local &&
      /constant|variable|field/.test(declaration.kind) &&
      !callables.some(({ name }) => name === declaration.name) &&
      offsets.some((at) => file.lineAt(at) === declaration.line || holds(declaration, at)),
  );
  const isUse = (at: number) => !file.declaresAt(at);
  return [...offsets, ...constants.flatMap(({ name }) => offsetsOf(file, name).filter(isUse))];
}

/** A function starts after these, so a change to its first line would otherwise lie outside it. */
const leadingWords = (line: string) => /^((export|default|const|let|var) +)*/.exec(line.trimStart())?.[0].length ?? 0;

/** From the start of the statement to the line of the offset. A change to the header counts once the function runs. */
function statementAt(declaration: Declaration, at: number, { isInert }: Calling): Span | undefined {
  const { file } = declaration;
  const whole = file.spanOf(declaration);
  if (at < declaration.headerEnd) return { ...whole, toLine: file.lineAt(declaration.headerEnd) };
  const statement = statementAround(file, at);
  if (statement && isInert(statement)) return undefined;
  const fromLine = Math.max(whole.fromLine, statement ? lineOf(statement) : 1);
  return { ...whole, fromLine, toLine: file.lineAt(at) };
}
