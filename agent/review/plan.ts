import type { Change, ChangedFile } from "../../mcp-servers/repo/index.js";
import { lineOn, pathOn } from "../../mcp-servers/repo/index.js";
import { holdsLine, lineSpan, type Span } from "../../policies/index.js";
import { sha256, sortedBy, sum, unique } from "../../util/index.js";
import type { Tools } from "../tools/index.js";
import { definitionsIn } from "./definitions.js";
import { type Excerpt, excerptsOf, excerptTokens, lineTokens } from "./excerpt.js";

/** What the model reads in one transcript. */
export interface Unit {
  excerpts: Excerpt[];
  tokens: number;
}

/** Lines repeated at the start of the next piece of a hunk that had to be split. */
const overlap = 3;

interface PlanOptions {
  tools: Tools;
  /** The most tokens in a unit. */
  budget: number;
  widen: boolean;
}

export const planUnits = async (change: Change, files: ChangedFile[], options: PlanOptions): Promise<Unit[]> =>
  pack(await excerptsFor(change, files, options), options.budget);

/** The hunks in order of path, widened toward their functions, and split where one would not fit in a unit. */
export async function excerptsFor(
  change: Change,
  files: ChangedFile[],
  { tools, budget, widen }: PlanOptions,
): Promise<Excerpt[]> {
  const excerpts: Excerpt[] = [];
  for (const file of sortedBy(files, ({ path }) => path)) {
    const canWiden = widen && !change.partial && file.status !== "added";
    const definitions = canWiden ? await definitionsIn(tools, file.path) : [];
    const text = definitions.length ? ((await change.head.read(file.path)) ?? "") : "";
    const wide = excerptsOf(file, text, definitions);
    const fits = wide.every((one) => excerptTokens(one) <= budget);
    excerpts.push(...(fits ? wide : excerptsOf(file, text, definitions, 0)));
  }
  return excerpts.flatMap((excerpt) => split(excerpt, budget));
}

/** Groups neighbouring excerpts into units of at most `budget` tokens, riskiest first. */
export function pack(excerpts: Excerpt[], budget: number): Unit[] {
  const pieces = excerpts.flatMap((excerpt) => split(excerpt, budget));
  return group(pieces, budget).sort((a, b) => risk(b.excerpts) - risk(a.excerpts));
}

function split(excerpt: Excerpt, budget: number): Excerpt[] {
  if (excerptTokens(excerpt) <= budget) return [excerpt];
  const pieces: Excerpt[] = [];
  let piece: Excerpt = { file: excerpt.file, lines: [] };
  let tokens = excerptTokens(piece);
  for (const line of excerpt.lines) {
    if (piece.lines.length && tokens + lineTokens(line) > budget) {
      pieces.push(piece);
      piece = { file: excerpt.file, lines: piece.lines.slice(-overlap).filter((old) => lineTokens(old) < budget / 20) };
      tokens = excerptTokens(piece);
    }
    piece.lines.push(line);
    tokens += lineTokens(line);
  }
  return [...pieces, piece].filter(({ lines }) => lines.some(({ kind }) => kind !== " "));
}

/**
 * Halves the list at the weakest link near its middle until the parts fit. Filling units one after another would
 * pack tighter, but then one longer hunk would move every later boundary and a push would pay for all of them.
 */
function group(excerpts: Excerpt[], budget: number): Unit[] {
  const sizes = excerpts.map(excerptTokens);
  const tokens = sum(sizes);
  if (excerpts.length <= 1 || tokens <= budget) return excerpts.length ? [{ excerpts, tokens }] : [];

  let before = 0;
  const cuts = excerpts.slice(1).map((right, index) => {
    before += sizes[index] ?? 0;
    const offCentre = Math.max(0.25, Math.abs(before / tokens - 0.5));
    const link = sharedSteps(excerpts[index]?.file.path ?? "", right.file.path);
    return { at: index + 1, offCentre, link, lot: sha256([right.file.path, right.lines[0]?.text]) };
  });
  cuts.sort((a, b) => a.offCentre - b.offCentre || a.link - b.link || a.lot.localeCompare(b.lot));
  const at = cuts[0]?.at;
  return [...group(excerpts.slice(0, at), budget), ...group(excerpts.slice(at), budget)];
}

/** How closely two files belong together: folders, then the parts of the name (`cart.ts` and `cart.test.ts`). */
function sharedSteps(a: string, b: string): number {
  const [left = [], right = []] = [a, b].map((path) => path.split(/[/._]/));
  const differs = left.findIndex((step, i) => step !== right[i]);
  return differs < 0 ? 100 : differs;
}

/** Edits to existing source break more than new code does, and both more than tests and docs. */
function risk(excerpts: Excerpt[]): number {
  const weigh = ({ file, lines }: Excerpt) =>
    (file.role === "source" ? 10 : 1) * sum(lines.map(({ kind }) => ({ "-": 3, "+": 1, " ": 0 })[kind]));
  return sum(excerpts.map(weigh));
}

export const pathsOf = ({ excerpts }: Unit): string[] => unique(excerpts.map(({ file }) => file.path));

export function pathsByRisk(unit: Unit): string[] {
  const riskOf = (path: string) => risk(unit.excerpts.filter(({ file }) => file.path === path));
  return pathsOf(unit).sort((a, b) => riskOf(b) - riskOf(a));
}

export const spansOf = ({ excerpts }: Unit): Span[] =>
  excerpts.flatMap(({ file, lines }) =>
    // A removed line is cited by the line that now stands in its place.
    lines.map(({ newLine }) => lineSpan(file.path, Math.max(1, newLine))),
  );

/** Whether the unit shows any of these lines, on the side that the span names. */
export const touches = ({ excerpts }: Unit, { path, side, ...span }: Span): boolean =>
  excerpts.some(
    ({ file, lines }) =>
      pathOn(file, side ?? "head") === path && lines.some((line) => holdsLine(span, lineOn(line, side ?? "head"))),
  );
