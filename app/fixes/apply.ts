import { isUtf8 } from "node:buffer";
import { relatedTo } from "../../agent/report/exports/entries.js";
import { patchOf, replacementLines } from "../../agent/report/patch.js";
import { placesOf, standsAt } from "../../agent/review/quotes.js";
import { isMasked, type Snapshot } from "../../mcp-servers/repo/index.js";
import type { Edit, Finding } from "../../policies/index.js";
import { getOrCompute, messageOf, sharedEnds, unique } from "../../util/index.js";
import { indexIfIntact, indexNow, linesIfKnown } from "./locate.js";
import { type Line, readWorkingFile, replaceFiles, type WorkingFile } from "./working-file.js";

export interface FixOutcome {
  finding: Finding;
  /** What is written, at the lines where it stands before any of these fixes. */
  edits: Edit[];
  /** Why the files were left alone; absent when the fix was applied. */
  refused?: string;
  /** Set when that is because the fix is there already. */
  isApplied?: boolean;
}

class AppliedAlready extends Error {
  override message = "it is applied already";
}

const hasChanged = (path: string) => new Error(`${path} has changed there since the review`);
const partlyQuoted = () => new Error("the review does not quote all of its lines");

interface ApplyOptions {
  /** The version that was reviewed, which tells where its lines have moved. */
  reviewed?: Pick<Snapshot, "read">;
  /** Only says what would be written. */
  dryRun?: boolean;
}

interface OpenFile extends WorkingFile {
  /** The lines before any of these fixes. Those that remain are the same objects in `lines`. */
  first: Line[];
  texts: string[];
  reviewed?: string[];
}

/**
 * Writes the findings' fixes into the working tree at `root`, each whole or not at all, keeping each file's BOM,
 * line ends and mode. One refusal does not hold the others back. The outcomes are in the order of the findings.
 */
export async function applyFixes(root: string, findings: Finding[], options: ApplyOptions = {}): Promise<FixOutcome[]> {
  const files = new Map<string, Promise<OpenFile>>();
  const open = (path: string) => getOrCompute(files, path, () => openFile(root, path, options));
  const written = new Set<string>();
  const outcomes: FixOutcome[] = [];
  for (const finding of findings) {
    try {
      const due = await editsNow(finding, open);

      // Two findings can need the same edit, such as an import.
      const edits = due.filter((edit) => !written.has(keyOf(edit)));
      const changed = new Map<string, OpenFile>();
      for (const edit of edits) changed.set(edit.path, edited(changed.get(edit.path) ?? (await open(edit.path)), edit));
      if (!options.dryRun) await replaceFiles([...changed.values()]);
      for (const [path, file] of changed) files.set(path, Promise.resolve(file));
      for (const edit of edits) written.add(keyOf(edit));
      outcomes.push({ finding, edits });
    } catch (error) {
      outcomes.push({ finding, edits: [], refused: messageOf(error), isApplied: error instanceof AppliedAlready });
    }
  }
  return outcomes;
}

export const pathsEdited = (outcomes: FixOutcome[]): string[] =>
  unique(outcomes.flatMap(({ edits }) => edits.map(({ path }) => path)));

const keyOf = ({ path, fromLine, toLine, replacement }: Edit) => JSON.stringify([path, fromLine, toLine, replacement]);

async function openFile(root: string, path: string, { reviewed }: ApplyOptions): Promise<OpenFile> {
  const [file, before] = await Promise.all([readWorkingFile(root, path), reviewed?.read(path)]);
  const texts = file.lines.map(({ text }) => text);
  return { ...file, first: file.lines, texts, reviewed: linesIfKnown(before) };
}

/** The edits that are still to be made, at their present lines. It throws any objection. */
export async function editsNow(
  finding: Finding,
  open: (path: string) => Promise<Pick<OpenFile, "texts" | "reviewed">>,
) {
  const [own, ...others] = patchOf(finding);
  if (!own) {
    const [quoted] = finding.evidence;
    const { texts, reviewed } = await open(finding.path);
    const stands = !quoted || quoted.side || indexIfIntact(quoted, texts, reviewed) !== undefined;
    throw stands ? new Error("it has no checked fix") : hasChanged(finding.path);
  }
  const edits: Edit[] = [];
  for (const edit of [own, ...others]) {
    const { texts, reviewed } = await open(edit.path);
    const [quoted, at] = [edit.quote.split("\n"), indexNow(edit, texts, reviewed)];
    if (quoted.length !== edit.toLine - edit.fromLine + 1) throw partlyQuoted();
    if (isApplied(edit, texts, at, reviewed)) {
      if (edit === own) throw new AppliedAlready();
      continue;
    }
    if (!standsAt(quoted, texts, at)) throw hasChanged(edit.path);
    if (texts.slice(at, at + quoted.length).join("\n") !== edit.quote) throw partlyQuoted();
    if (isMasked(edit.quote + edit.replacement)) throw new Error("its lines hold a secret");
    if (edit.replacement !== edit.quote || !edit.quote)
      edits.push({ ...edit, fromLine: at + 1, toLine: at + quoted.length });
  }
  if (!edits.length) throw new AppliedAlready();
  // What the finding rests on, such as a changed signature, may have been put back since.
  for (const { path, quote } of relatedTo(finding)) {
    const { texts } = await open(path);
    if (!placesOf(quote.split("\n", 1), texts).length) {
      throw new Error(`its evidence in ${path} has changed since the review`);
    }
  }
  return edits;
}

/** A fix that only adds lines leaves its quote standing, so the new lines are looked for around it. */
function isApplied(edit: Edit, texts: string[], at: number, reviewed?: string[]): boolean {
  const [quoted, added] = [edit.quote.split("\n"), replacementLines(edit)];
  if (added.length <= quoted.length && standsAt(quoted, texts, at)) return false;
  // Lines that were to go are gone when the line that followed them has taken their place.
  if (!added.length) return reviewed !== undefined && at >= 0 && texts[at] === reviewed[edit.toLine];
  return added.some((_, offset) => standsAt(added, texts, at - offset));
}

function edited(file: OpenFile, edit: Edit): OpenFile {
  const old = file.first.slice(edit.fromLine - 1, edit.toLine);
  if (!isUtf8(Buffer.from(old.map(({ raw }) => raw).join(""), "latin1"))) throw new Error("its lines are not UTF-8");
  const at = file.lines.indexOf(old[0] as Line);
  if (at < 0 || old.some((line, offset) => file.lines[at + offset] !== line)) {
    throw new Error("another fix changes the same lines; review again afterwards");
  }

  const endOf = (line?: Line) => /\r?\n$/.exec(line?.raw ?? "")?.[0];
  const texts = replacementLines(edit);
  const { start, end } = sharedEnds(edit.quote.split("\n"), texts);
  const added = texts.map((text, index): Line => {
    const isLast = index === texts.length - 1;
    const lineEnd = isLast ? (endOf(old.at(-1)) ?? "") : (endOf(old[0]) ?? endOf(file.first[0]) ?? "\n");
    const raw = Buffer.from(text).toString("latin1") + lineEnd;
    // A line that stays can still be found by the next fix.
    const same = index < start ? old[index] : index >= texts.length - end ? old.at(index - texts.length) : undefined;
    return same?.raw === raw ? same : { text, raw };
  });
  return { ...file, lines: file.lines.toSpliced(at, old.length, ...added) };
}
