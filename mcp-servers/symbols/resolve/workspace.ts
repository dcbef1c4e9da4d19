import { posix } from "node:path";
import { setTimeout } from "node:timers/promises";
import {
  endsInPath,
  filterAsync,
  flatMapAsync,
  foldersAbove,
  groupBy,
  memoize,
  once,
  unique,
} from "../../../util/index.js";
import { type Match, type Snapshot, splitLines } from "../../repo/index.js";
import { batched } from "../batched.js";
import { hostOf } from "../languages/hosts.js";
import { codeFactsOf, familyOf, languageOf } from "../languages/index.js";
import { withRoom } from "../memory.js";
import { nearestFirst, plainStem, stemOf } from "../paths.js";
import { type Declaration, isPresent } from "../source/declarations.js";
import { type ImportAt, SourceFile } from "../source/source-file.js";
import { linesHolding, mayDeclare } from "../source/words.js";
import type { Symbols } from "../types.js";
import { byWord } from "./by-word.js";
import { type Meaning, outside } from "./meaning.js";

/**
 * What the change took out of one file. Names still resolve to these leftovers, which is how a reference to
 * something removed is told from a reference to something that was never ours.
 */
export interface Leftovers {
  base: SourceFile;
  declarations: Declaration[];
  exports: ImportAt[];
}

interface Index {
  paths: Set<string>;
  byStem: Map<string, string[]>;
  byFolder: Map<string, string[]>;
  /** The folders whose name has this last part, in any case. */
  foldersNamed(name: string): string[];
}

const maxDeclaringFiles = 60;
const maxNamesakes = 4;

/** Head as the resolver sees it: files are found by search or by name, and only those are parsed. */
export class Workspace {
  readonly #searched = new Map<string, Promise<Match[]>>();

  #running: Promise<unknown> = Promise.resolve();

  /** Cleared where time is short: then only what was already searched, and what file names show, is known. */
  searches = true;

  constructor(
    readonly snapshot: Snapshot,
    readonly symbols: Symbols,
    readonly leftovers = new Map<string, Leftovers>(),
    readonly deleted = new Set<string>(),
  ) {}

  /** Empty for a file that is missing. */
  async text(path: string): Promise<string> {
    return (await this.snapshot.read(path)) ?? "";
  }

  /** Deleted files are listed too. */
  readonly index = once(async (): Promise<Index> => {
    const paths = new Set([...(await this.snapshot.list()), ...this.deleted]);
    const byFolder = groupBy(paths, posix.dirname);
    const byName = groupBy(byFolder.keys(), (folder) => /[^/.]*$/.exec(folder)?.[0].toLowerCase() ?? "");
    const foldersNamed = (name: string) => byName.get(name.toLowerCase()) ?? [];
    return { paths, byStem: groupBy(paths, stemOf), byFolder, foldersNamed };
  });

  async filesIn(folder: string): Promise<string[]> {
    return (await this.index()).byFolder.get(folder) ?? [];
  }

  /** The files and the folders. */
  async entriesIn(folder: string): Promise<string[]> {
    const folders = [...(await this.index()).byFolder.keys()];
    return [...(await this.filesIn(folder)), ...folders.filter((one) => posix.dirname(one) === folder)];
  }

  async filesNamed(name: string): Promise<string[]> {
    return (await this.index()).byStem.get(stemOf(name))?.filter((path) => posix.basename(path) === name) ?? [];
  }

  /** Those of the paths that the change did not delete. */
  remaining(paths: string[]): string[] {
    return paths.filter((path) => !this.deleted.has(path));
  }

  /** The first path that exists. One that the change deleted counts only when no other does. */
  async firstOf(candidates: string[]): Promise<string | undefined> {
    const { paths } = await this.index();
    const present = candidates.filter((path) => paths.has(path));
    return this.remaining(present)[0] ?? present[0];
  }

  /** The file or package that an import in a file names. */
  async locate(from: string, specifier: string): Promise<Meaning> {
    return codeFactsOf(from)?.locate?.(this, from, specifier) ?? outside;
  }

  async file(path: string): Promise<SourceFile | undefined> {
    return hostOf(path) ? this.#hosted(path) : this.symbols.file(path, this.deleted.has(path) ? "base" : "head");
  }

  /** Unlike `file`, nothing for one that the change deleted. */
  async headFile(path: string): Promise<SourceFile | undefined> {
    return this.deleted.has(path) ? undefined : this.file(path);
  }

  /** Those of the files that can be parsed. */
  files(paths: string[]): Promise<SourceFile[]> {
    return flatMapAsync(paths, async (path) => [await this.file(path)].filter((file) => file !== undefined));
  }

  readonly #hosted = memoize(async (path) => {
    const code = hostOf(path)?.codeIn(await this.text(path));
    return code && withRoom(() => SourceFile.open(path, "head", code.language, code.text, code.lineStarts));
  });

  /** Whether git would ignore a file at this path. Such a file may be made by the build. */
  async isIgnored(path: string): Promise<boolean> {
    const verdicts = foldersAbove(path).map(async (folder) =>
      (await this.#ignoredIn(folder)).test(posix.relative(folder, path)),
    );
    return (await Promise.all(verdicts)).find(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
  }

  readonly #ignoredIn = memoize(async (folder) => {
    const { default: ignore } = await import("ignore");
    const lines = splitLines(await this.text(posix.join(folder, ".gitignore")));
    // The change can write this file, and a pattern with many wildcards takes very long to match.
    return ignore({ allowRelativePaths: true }).add(lines.filter((line) => line.split(/\*+/).length <= 5));
  });

  readonly #byName = memoize(async (path) => {
    const own = (await this.file(path))?.declarations ?? [];
    return groupBy(new Set([...own, ...(this.leftovers.get(path)?.declarations ?? [])]), ({ name }) => name);
  });

  declaredIn(paths: string[], name: string): Promise<Declaration[]> {
    return flatMapAsync(paths, async (path) => {
      const worthParsing = this.leftovers.has(path) || (await this.text(path)).includes(name);
      return (worthParsing && (await this.#byName(path)).get(name)) || [];
    });
  }

  /** Among the files of a folder that is a package. */
  declaredInPackage(folder: string, name: string): Promise<Declaration[]> {
    return this.#inPackage(folder)(name);
  }

  readonly #inPackage = memoize((folder) =>
    memoize(async (name) => {
      const paths = (await this.filesIn(folder)).filter((path) => codeFactsOf(path)?.modules === "folder");
      const mayHold = async (path: string) => this.leftovers.has(path) || (await this.#declaringIn(path, name)).length;
      return this.declaredIn(await filterAsync(paths, mayHold), name);
    }),
  );

  /** The lines that hold a word. Names asked for at about the same time share one search. */
  mentions(name: string): Promise<Match[]> {
    let found = this.#searched.get(name);
    if (!found) {
      if (!this.searches) return Promise.resolve([]);
      found = this.#join(name).then((linesWith) => linesWith(name));
      this.#searched.set(name, found);
    }
    return found;
  }

  /** Those of them that are in the code of one family. */
  async mentionsIn(family: string, name: string): Promise<Match[]> {
    return (await this.mentions(name)).filter(({ path }) => familyOf(path) === family);
  }

  readonly #join = batched(
    () => this.#running.then(() => setTimeout(5)),
    async (names: string[]) => {
      const found = this.snapshot.search({ patterns: names, wholeWord: true });
      this.#running = found.catch(() => {});
      return byWord((await found).filter(isHandWritten), names);
    },
  );

  async #declaringIn(path: string, name: string): Promise<Match[]> {
    return linesHolding(path, await this.text(path), [name], mayDeclare);
  }

  /** The lines of code that may declare a name. */
  readonly declaring = memoize(async (name) =>
    (await this.mentions(name)).filter(({ path, text }) => familyOf(path) && mayDeclare(text, name)),
  );

  /** Without a search: in the files that are named after it, and those that `near` loads or shares its name with. */
  async #declaringNear(name: string, near: SourceFile): Promise<Match[]> {
    const named = await this.#namedAfter(name, near.path);
    const { byFolder, foldersNamed } = await this.index();
    // A type has a file of its own name, and a function lies anywhere in its package.
    const home = near.importsAs(name)[0]?.module.replaceAll(".", "/") ?? "";
    const folders = foldersNamed(posix.basename(home)).filter((folder) => endsInPath(folder, home));
    const paths = [
      ...named,
      ...(named.length ? [] : folders.flatMap((folder) => byFolder.get(folder) ?? [])),
      ...(await this.#companions(near.path)),
    ];
    return flatMapAsync(unique(paths), (path) => this.#declaringIn(path, name));
  }

  readonly #byPlainStem = once(async () => groupBy([...(await this.index()).paths].filter(familyOf), plainStem));

  async #namedAfter(name: string, near: string): Promise<string[]> {
    return nearestFirst((await this.#byPlainStem()).get(plainStem(name)) ?? [], near).slice(0, maxNamesakes);
  }

  readonly #loadedBy = memoize(async (path) => {
    const loaded = (await this.file(path))?.loads.map(({ name }) => name) ?? [];
    return flatMapAsync([path, ...loaded], (name) => this.#namedAfter(name, path));
  });

  /** A source file leaves most includes to its header. */
  readonly #companions = memoize(async (path) =>
    flatMapAsync([path, ...(await this.#namedAfter(path, path))], this.#loadedBy),
  );

  /** The declarations of a name in a language family whose line matches `inLine`; the nearest, when there are too many. */
  async declared(name: string, near: SourceFile, inLine?: RegExp): Promise<Declaration[]> {
    const { family } = near.facts;
    const lines = this.searches || this.#searched.has(name) ? this.declaring(name) : this.#declaringNear(name, near);
    const paths = pathsOf(
      (await lines).filter(({ path, text }) => familyOf(path) === family && (inLine?.test(text) ?? true)),
    );
    const kept = paths.length > maxDeclaringFiles ? nearestFirst(paths, near.path).slice(0, maxDeclaringFiles) : paths;
    return this.declaredIn(unique([...kept, ...this.pathsWithLeftover(name, family)]), name);
  }

  /** The declarations in head that have the same name. */
  async namesakesOf({ name, file }: Declaration): Promise<Declaration[]> {
    return (await this.declared(name, file)).filter(isPresent);
  }

  /** Top-level names that a keyword declares. A search for `class List` reads far fewer files than one for `List`. */
  async declaredAfter(keywords: string[], name: string, family: string): Promise<Declaration[]> {
    const lines = await flatMapAsync(keywords, (keyword) => this.mentionsIn(family, `${keyword} ${name}`));
    return this.declaredIn(pathsOf(lines).slice(0, maxDeclaringFiles), name);
  }

  readonly #leftoversByName = once(() =>
    groupBy(
      [...this.leftovers.values()].flatMap((gone) => gone.declarations),
      (gone) => gone.name,
    ),
  );

  pathsWithLeftover(name: string, family: string): string[] {
    return (this.#leftoversByName().get(name) ?? []).flatMap(({ file }) =>
      file.facts.family === family ? [file.path] : [],
    );
  }
}

export const pathsOf = (matches: { path: string }[]): string[] => unique(matches.map(({ path }) => path));

/** A line of a bundle holds nearly every word, and is no one's use of it. */
export const isHandWritten = ({ path, text }: Match) => text.length < 5000 || !languageOf(path);
