import { lineSpan } from "../../../policies/index.js";
import { flatMapAsync, groupBy, range, spliced, uniqueBy } from "../../../util/index.js";
import { addedLines, type Change, type ChangedFile, linesOf, splitLines } from "../../repo/index.js";
import { familyOf } from "../languages/index.js";
import { hasWord, wordOffsets } from "../source/expressions.js";
import { blank, looksLikeComment, sharedWords, wordsOf } from "../source/words.js";
import type { Symbols } from "../types.js";
import {
  entriesMatching,
  identity,
  providersIn,
  replacedLines,
  spellingsOf,
  withoutComments,
  withoutSqlComments,
} from "./forms.js";
import type { Contract, Provider, ProviderForm, Withdrawn } from "./types.js";

const spanAt = ({ path, line }: Provider) => lineSpan(path, line);

/** Whether the hunks alone show that a form may have lost a name. Most changes end here, with no file read. */
function mayLose({ files, read }: ProviderForm, file: ChangedFile): boolean {
  if (!files.test(file.oldPath)) return false;
  if (file.status !== "modified") return file.status !== "added";
  return file.hunks.some(({ lines }) => {
    const edited = lines.some(({ kind }) => kind === "-");
    if (!edited || !(read instanceof RegExp)) return edited;
    const before = lines.flatMap(({ kind, text }) => (kind === "+" ? [] : text));
    return entriesMatching(read, withoutComments(before.join("\n"))).length > 0;
  });
}

/** How far a successor may stand from the place of the old name. */
const successorReach = 8;

/** Finds the new name that stands where an old one stood, on a line that is otherwise the same or under a like name. */
function successorFinder(file: ChangedFile, arrived: Provider[], [before, after]: string[][]) {
  const byLine = groupBy(arrived, ({ line }) => line);
  const replaced = replacedLines(file);
  const rest = ({ name, line }: Provider, lines: string[] = []) =>
    name
      .split(".")
      .reduce((text, part) => text.replace(part, ""), lines[line - 1] ?? "")
      .replace(/\s+|,$/g, "");
  return (old: Provider): Provider | undefined => {
    const hunk = file.hunks.findLast(({ oldStart }) => oldStart <= old.line);
    const shift = hunk ? hunk.newStart + hunk.newLines - hunk.oldStart - hunk.oldLines : 0;
    const place = replaced.get(old.line) ?? old.line + shift;
    const reach = replaced.has(old.line) ? successorReach : 0;
    const near = range(place - reach, place + reach)
      .flatMap((line) => byLine.get(line) ?? [])
      .filter(({ owner }) => owner === old.owner);
    const words = wordsOf(old.name);
    const shared = ({ name }: Provider) => sharedWords(name, old.name).length;
    const distance = ({ line }: Provider) => Math.abs(line - place);
    const alike = near.filter((one) => rest(one, after) === rest(old, before));
    const fitting = alike.length ? alike : near.filter((one) => !distance(one) && shared(one) * 2 >= words.length);
    return fitting.sort((a, b) => shared(b) - shared(a) || distance(a) - distance(b))[0];
  };
}

async function lostFrom(contract: Contract, file: ChangedFile, change: Change): Promise<Withdrawn[]> {
  if (!contract.providers.some((form) => mayLose(form, file))) return [];
  const [before = "", after = ""] = await Promise.all([change.base.read(file.oldPath), change.head.read(file.path)]);
  const old = providersIn(contract.providers, file.oldPath, before);
  const now = providersIn(contract.providers, file.path, after);
  const [had, has] = [new Set(old.map(identity)), new Set(now.map(identity))];
  const arrived = now.filter((one) => !had.has(identity(one)));
  const successorOf = successorFinder(file, arrived, [before, after].map(splitLines));
  // A name that only passes to another owner, as when its type is renamed, is still there.
  const passed = new Set(arrived.map(({ name }) => name));
  const lost = old.filter((one) => !has.has(identity(one)) && !passed.has(one.name));
  return uniqueBy(lost, identity).map((one) => {
    const successor = successorOf(one);
    const at = successor ? spanAt(successor) : { ...spanAt(one), side: "base" as const };
    return { ...one, path: file.path, contract, to: successor?.name, at };
  });
}

/** The start of a file with its comments blanked, and those of the SQL in its strings. */
async function uncommented(text: string, path: string, symbols: Symbols): Promise<string> {
  const source = await symbols.file(path);
  if (!source?.text.startsWith(text)) return withoutSqlComments(text, path);
  const blanks = source.comments.map(({ start, end }) => ({ start, end, text: blank(text.slice(start, end)) }));
  return spliced(text, blanks).replace(/(?<=^|;)[ \t]*--.*/gm, "");
}

/** What the change's new migration steps take away, unless a later step names it again, as a table's rebuilding does. */
async function retractedIn(
  contract: Contract,
  files: ChangedFile[],
  change: Change,
  symbols: Symbols,
): Promise<Withdrawn[]> {
  const { retractions = [], forward = (text) => text, applied } = contract;
  const steps = files.filter(
    ({ path, status }) => status !== "deleted" && retractions.some((form) => form.files.test(path)),
  );
  const read = await Promise.all(
    steps.map(async (file) => {
      // A comment can mark where the forward part ends.
      const text = forward((await change.head.read(file.path)) ?? "", file.path);
      return { file, text: await uncommented(text, file.path, symbols) };
    }),
  );
  const found = read.flatMap(({ file, text }) => {
    const added = addedLines(file);
    // A step that was only edited or moved has been there all along.
    const old = linesOf(file, "-");
    // A step drops what it makes itself only to undo that, or to tidy up.
    const made = providersIn(contract.providers, file.path, text).filter((one) => added.has(one.line) && !one.doubtful);
    return providersIn(retractions, file.path, text)
      .filter(({ line, name }) => added.has(line) && !old.some((removed) => hasWord(removed.text, name)))
      .filter((one) => !made.some((own) => identity(own) === identity(one)));
  });
  return found
    .filter((one) => !read.some(({ file, text }) => namesLater(one, file, text)))
    .map((one) => ({
      ...one,
      contract,
      at: spanAt(one),
      retracted: true,
      doubtful: one.doubtful || !applied?.test(one.path),
    }));
}

function namesLater({ name, path, line }: Provider, file: ChangedFile, text: string): boolean {
  // `V10` runs after `V9`.
  const order = file.path.localeCompare(path, "en", { numeric: true });
  if (order < 0) return false;
  const added = addedLines(file);
  return splitLines(text).some((written, index) => {
    const times = added.has(index + 1) && !looksLikeComment(written) ? wordOffsets(written, name).length : 0;
    if (order > 0 || index + 1 > line) return times > 0;
    return index + 1 === line && times > 1;
  });
}

/** The names that the change renames or removes. */
export async function withdrawnNames(change: Change, contracts: Contract[], symbols: Symbols): Promise<Withdrawn[]> {
  const files = change.files.filter(
    ({ role, kind, unreadable }) => role === "source" && kind === "text" && !unreadable,
  );
  const all = await flatMapAsync(contracts, async (contract) => [
    ...(await retractedIn(contract, files, change, symbols)),
    ...(await flatMapAsync(files, (file) => lostFrom(contract, file, change))),
  ]);
  if (!all.length) return [];
  const added = files.flatMap((file) =>
    linesOf(file, "+").flatMap(({ text }) => (text.trim() && !looksLikeComment(text) ? { path: file.path, text } : [])),
  );
  const addsCode = added.some(({ path }) => familyOf(path));
  const spelt = new Set(added.flatMap(({ text }) => text.match(/(?<=["'`/])[\w.:-]+(?=["'`/,])/g) ?? []));
  return all.map((gone) => {
    if (gone.retracted) return gone;
    const { removal } = gone.contract;
    const isOpen = !gone.to && (removal === "doubtful" || (removal === "unless code is added" && addsCode));
    // An alias, a redirect or a fallback spells the old name out once more.
    const isKept = spellingsOf(gone).some((word) => spelt.has(word));
    return { ...gone, doubtful: gone.doubtful || isOpen || isKept };
  });
}
