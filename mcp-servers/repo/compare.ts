import { basename } from "node:path/posix";
import { groupBy, InputError, mapInBatches, once, sizeText, sortedBy } from "../../util/index.js";
import { diffTexts, fillHunk, type HunkShape } from "./hunks.js";
import { limits } from "./limits.js";
import { addedLines } from "./lines.js";
import { readEntry } from "./read-entry.js";
import { type Declared, declaredRoles, isMachineMade, isNamedAsBinary, roleOf } from "./roles.js";
import { findSecrets, maskSecrets, secretValues } from "./secrets/find.js";
import { splitLines } from "./text.js";
import { type Entry, isSafePath, modes } from "./tree.js";
import type { ChangedFile } from "./types.js";

/** The two versions of a file that may differ. */
export interface Pair {
  path: string;
  oldPath: string;
  before?: Entry;
  after?: Entry;
  /** The hunks, when they are given and not to be worked out. */
  shapes?: HunkShape[];
}

export const swapSides = ({ path, oldPath, before, after }: Pair): Pair => ({
  path: oldPath,
  oldPath: path,
  before: after,
  after: before,
});

interface Version {
  mode: string;
  kind: ChangedFile["kind"];
  /** Unmasked. */
  text?: string;
  unreadable?: string;
}

type Loaded = Omit<Pair, "before" | "after"> & { before?: Version; after?: Version };

/** Every kind of change ends here. `attributes` is the `.gitattributes` from before the change. */
export async function compare(pairs: Pair[], attributes = ""): Promise<ChangedFile[]> {
  if (pairs.length > limits.changedFiles) {
    throw new InputError(
      `the change has ${pairs.length} files, over the limit of ${limits.changedFiles}; check --base and .gitignore`,
    );
  }
  const files = await load(joinMoves(pairs));
  const texts = files.map(({ before, after, shapes }) =>
    shapes || before?.unreadable || after?.unreadable ? {} : { before: before?.text, after: after?.text },
  );
  const movedAway = new Set<Loaded>();
  for (const [index, { from, shapes }] of await diffTexts(texts)) {
    const [file, source] = [files[index], files[from]] as [Loaded, Loaded];
    // A file that stays where it is, though no longer as text, was not renamed.
    if (source !== file && (source.after || file.before)) continue;
    if (source !== file) movedAway.add(source);
    Object.assign(file, { oldPath: source.oldPath, before: source.before, shapes });
  }
  const declared = declaredRoles(attributes);
  const oldSecrets = once(
    () => new Set(files.flatMap(({ before }) => secretValues(before?.text ?? "").map(({ value }) => value))),
  );
  const described = files.filter((file) => !movedAway.has(file)).map((file) => describe(file, declared, oldSecrets));
  return sortedBy(described, ({ path }) => path);
}

/** Finds the files that moved unchanged, whatever they hold. */
function joinMoves(pairs: Pair[]): Pair[] {
  const gone = pairs.filter(({ before, after }) => before?.id && !after);
  const deleted = groupBy(gone, ({ before }) => before?.id);
  const used = new Set<Pair>();
  const joined = pairs.map((pair) => {
    const sources: Pair[] = (!pair.before && deleted.get(pair.after?.id)) || [];
    const namesake = sources.findIndex(({ path }) => basename(path) === basename(pair.path));
    const [source] = sources.splice(Math.max(namesake, 0), 1);
    if (!source) return pair;
    used.add(source);
    return { ...pair, oldPath: source.path, before: source.before };
  });
  return joined.filter((pair) => !used.has(pair));
}

async function load(pairs: Pair[]): Promise<Loaded[]> {
  let bytesLeft = limits.changeBytes;
  const version = async (path: string, entry: Entry): Promise<Version> => {
    const { mode } = entry;
    if (mode === modes.submodule) return { mode, kind: "submodule" };
    if (mode === modes.symlink) return { mode, kind: "symlink" };
    const unreadable = (reason: string): Version => ({ mode, kind: "text", unreadable: reason });
    if (!isSafePath(path)) return unreadable("its path leads out of the tree or into .git");
    if (bytesLeft < 0) return unreadable(`the change is over the limit of ${sizeText(limits.changeBytes)}`);
    const read = await readEntry(entry);
    if (read.is === "binary" || (read.is === "lost" && isNamedAsBinary(path))) return { mode, kind: "binary" };
    if (read.is !== "text") return unreadable(read.why);
    bytesLeft -= read.size;
    return { mode, kind: "text", text: read.text };
  };
  const both = async (pair: Pair): Promise<Loaded> => {
    const [before, after] = await Promise.all([
      pair.before && version(pair.oldPath, pair.before),
      pair.after && version(pair.path, pair.after),
    ]);
    if (before?.kind === "text" && after?.kind === "binary") after.unreadable = "it was text and is now binary";
    return { ...pair, before, after };
  };
  return mapInBatches(pairs, both);
}

function describe(loaded: Loaded, declared: (path: string) => Declared, oldSecrets: () => Set<string>): ChangedFile {
  const { path, oldPath, before, after } = loaded;
  const unreadable = after?.unreadable ?? before?.unreadable;
  const file: ChangedFile = {
    path,
    oldPath,
    status: !before ? "added" : !after ? "deleted" : path === oldPath ? "modified" : "renamed",
    kind: unreadable ? "text" : ((after ?? before)?.kind ?? "text"),
    role: roleOf(path, (after ?? before)?.text, declared(path)),
    modeChanged: Boolean(before && after && before.mode !== after.mode),
    hunks: [],
    secrets: [],
  };
  // A change cannot exempt a file from review by adding a marker to it, or by editing it on its way to `vendor/`.
  if (before && after && (unreadable || before.text !== after.text) && isMachineMade(file.role)) {
    const earlier = roleOf(oldPath, before.text, declared(oldPath));
    if (!isMachineMade(earlier)) file.role = earlier;
  }
  if (unreadable) return { ...file, unreadable };
  if (file.kind !== "text" || (before?.text === after?.text && !loaded.shapes)) return file;

  const { masked, secrets } = findSecrets(after?.text ?? "");
  const oldText = splitLines(maskSecrets(before?.text ?? ""));
  const newText = splitLines(masked);
  const everyLine = [...oldText.map(() => "-" as const), ...newText.map(() => "+" as const)];
  const shapes = loaded.shapes ?? (everyLine.length ? [{ oldStart: 1, newStart: 1, kinds: everyLine }] : []);
  file.hunks = shapes.map((shape) => fillHunk(shape, oldText, newText));
  const added = secrets.length ? addedLines(file) : undefined;
  file.secrets = secrets.flatMap(({ kind, parts }) => {
    // Keys of one type can begin with the same rows.
    const written = parts.filter(({ line }) => added?.has(line));
    const fresh = written.find(({ value }) => !oldSecrets().has(value));
    const line = (fresh ?? written[0])?.line;
    return line ? { line, kind, isNew: Boolean(fresh) } : [];
  });
  return file;
}
