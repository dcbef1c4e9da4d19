import { posix } from "node:path";
import { endsInPath, flatMapAsync, foldersAbove, isWithin, someAsync } from "../../../util/index.js";
import { type Load, stemOf, type Workspace } from "../../symbols/index.js";
import type { Hit } from "../types.js";
import { lineOf } from "./judge.js";
import { hint, nearest } from "./nearest.js";
import type { NewCode } from "./new-code.js";
import { rules } from "./rules.js";

const { basename, dirname, extname, join } = posix;

/** Names that builds give to what they write. */
export const soundsBuilt =
  /(^|[/._$+-])(dist|build|out|target|gen|generated|node_modules|vendor|pb2?|proto\w*|grpc|databinding|jooq|mocks|version|wasm|[$+]types)($|[/._-])/i;

/** Whether anything is at a place, or could be put there by a build, a link or a submodule. */
async function isSupplied(workspace: Workspace, place: string, ending: string): Promise<boolean> {
  const { paths, byFolder } = await workspace.index();
  const bare = place.replace(/\/$/, "");
  if (bare.startsWith("..") || /[!*{<%]/.test(bare) || soundsBuilt.test(bare)) return true;
  const [whole, stem] = [basename(bare), basename(bare, extname(bare))];
  const isIt = (path: string) => [whole, stem].some((start) => `${basename(path)}.`.startsWith(`${start}.`));
  if (byFolder.get(dirname(bare))?.some(isIt) || foldersAbove(bare).some((up) => paths.has(up))) return true;
  if (bare === "." || [...byFolder.keys()].some((folder) => isWithin(folder, bare))) return true;
  const guesses = [bare, bare + ending, join(dirname(bare), stem + ending), join(bare, `index${ending}`)];
  return someAsync(guesses, (path) => workspace.isIgnored(path));
}

/** A file of that name elsewhere, or the most similar one in the folder that it was looked for in. */
async function meantFile(workspace: Workspace, place: string): Promise<string | undefined> {
  const { byFolder, byStem } = await workspace.index();
  const folders = [...byFolder.keys()];
  const beside = await workspace.entriesIn(dirname(place));
  const similar = nearest(stemOf(place), beside.map(stemOf));
  const namesakes = [...(byStem.get(stemOf(place)) ?? []), ...folders.filter((one) => basename(one) === stemOf(place))];

  const elsewhere = similar?.isSlip ? undefined : nearest(place, workspace.remaining(namesakes))?.name;
  return elsewhere ?? workspace.remaining(beside).find((path) => stemOf(path) === similar?.name);
}

/** A header can come from any folder that the build names, so only a slip in the name of one of ours is reported. */
async function misspeltHeader(workspace: Workspace, { name }: Load): Promise<string[]> {
  const { paths, byStem } = await workspace.index();
  if (byStem.has(stemOf(name)) || (await workspace.mentions(basename(name))).length > 1) return [];
  const headers = [...paths].filter((path) => endsInPath(dirname(path), dirname(name)) || dirname(name) === ".");
  const similar = nearest(
    basename(name),
    headers.filter((path) => extname(path) === extname(name)).map((path) => basename(path)),
  );
  const meant = similar?.isSlip && stemOf(name).length > 5 && headers.find((path) => basename(path) === similar.name);
  return meant ? [join(dirname(meant), basename(name))] : [];
}

/** Imports of a file or package that would have to be in the repository, and is not. */
export function unknownFiles({ file, changed, before, isAdded, quick, resolver }: NewCode): Promise<Hit[]> {
  const { workspace } = quick;
  const { places: ownPlaces, searchPath } = file.facts.loads ?? {};
  const placesFor = async (load: Load, from: string) => {
    if (ownPlaces) return ownPlaces(workspace, file, load, from);
    return searchPath && !load.name.startsWith(".") ? [] : [join(dirname(from), load.name)];
  };
  const isMissing = async (places: string[]) =>
    places.length > 0 && !(await someAsync(places, (place) => isSupplied(workspace, place, extname(file.path))));
  return flatMapAsync(file.loads, async (load): Promise<Hit[]> => {
    const line = file.lineAt(load.at);
    if (!isAdded(file.path, line) && changed.path === changed.oldPath) return [];
    const above = file.code.slice(file.rangeOfLine(Math.max(line - 3, 1)).start, load.at);
    if (/\btry\b|#\[(cfg_attr|path)\b|#\s*(if|ifdef|elif|else)\b/.test(above)) return [];
    let places = await placesFor(load, file.path);
    if (!places.length && searchPath) places = await misspeltHeader(resolver.workspace, load);
    if (!(await isMissing(places))) return [];
    const wasLoaded = before.includes(file.text.slice(load.at - 1, load.at + load.name.length + 1));
    if (wasLoaded && (await isMissing(await placesFor(load, changed.oldPath)))) return [];
    const [place = ""] = places;
    const meant = await meantFile(workspace, place);
    return [
      {
        ...lineOf({ file, line }),
        rule: rules.unknownFile,
        title: `\`${load.name}\` is imported here, but there is no ${place}${hint(meant, "file")}`,
        ...(wasLoaded && {
          why: `The change moves this file from ${changed.oldPath}, and the path was left as it was.`,
        }),
        scope: "file",
      },
    ];
  });
}
