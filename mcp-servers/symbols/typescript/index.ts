import { setTimeout } from "node:timers/promises";
import { flatMapAsync, groupBy, memoize, unique } from "../../../util/index.js";
import { batched } from "../batched.js";
import { familyOf, languageOf, namesLoadedBy } from "../languages/index.js";
import { declared, type Meaning, outside } from "../resolve/meaning.js";
import type { Occurrence } from "../resolve/occurrences.js";
import type { Resolver } from "../resolve/resolver.js";
import { askCompiler } from "./compiler.js";
import type { Program } from "./protocol.js";

/** The compiler cannot read a component. */
export const isScript = (path: string) => familyOf(path) === "javascript" && !!languageOf(path);

/** Those of the project's files that a script imports and that pass a test, by the name that it asks for. */
export async function importedBy(path: string, text: string, resolver: Resolver, keeps: (path: string) => boolean) {
  const links = new Map<string, string>();
  for (const specifier of namesLoadedBy("typescript", text)) {
    const found = await resolver.workspace.locate(path, specifier);
    if (found.is === "module" && found.path && keeps(found.path)) links.set(specifier, found.path);
  }
  return links;
}

/** Some files and, nearest first, what they import, up to a size. `complete` is false when that size cut it short. */
export async function programAround(resolver: Resolver, paths: string[], maxLength: number) {
  const program: Program = { files: new Map(), links: new Map() };
  const queue = new Set(paths);
  let length = 0;
  for (const path of queue) {
    if (length > maxLength && !paths.includes(path)) return { program, complete: false };
    const text = await resolver.workspace.snapshot.read(path);
    if (text === undefined) continue;
    length += text.length;
    const links = await importedBy(path, text, resolver, isScript);
    for (const imported of links.values()) queue.add(imported);
    program.files.set(path, text);
    program.links.set(path, links);
  }
  return { program, complete: true };
}

type Meanings = Map<Occurrence, Meaning>;

const maxProgramLength = 1_200_000;
const inBatch = memoize(
  (resolver: Resolver) =>
    batched(
      () => setTimeout(20),
      (questions: { scripts: Occurrence[]; signal?: AbortSignal }[]) =>
        meaningsInParts(
          resolver,
          questions.flatMap(({ scripts }) => scripts),
          questions[0]?.signal,
        ),
    ),
  new WeakMap(),
);

/**
 * What the compiler says that some occurrences refer to. Those it cannot type are left out.
 * Questions that come at about the same time share their programs.
 */
export async function exactMeanings(resolver: Resolver, asked: Occurrence[], signal?: AbortSignal): Promise<Meanings> {
  const scripts = asked.filter(({ file }) => isScript(file.path));
  return scripts.length ? inBatch(resolver)({ scripts, signal }) : new Map();
}

/** Neighbouring files go into one program, and take up a third of it at most. The rest is what they import. */
async function meaningsInParts(resolver: Resolver, all: Occurrence[], signal?: AbortSignal): Promise<Meanings> {
  const meanings: Meanings = new Map();
  const files = unique(all.map(({ file }) => file)).sort((a, b) => a.path.localeCompare(b.path));
  let length = 0;
  const parts = groupBy(files, ({ text }) => {
    length += text.length;
    return Math.floor((3 * length) / maxProgramLength);
  });
  for (const part of parts.values()) {
    const occurrences = all.filter(({ file }) => part.includes(file));
    const { program } = await programAround(
      resolver,
      part.map(({ path }) => path),
      maxProgramLength,
    );
    const places = occurrences.map(({ file, at }) => ({ path: file.path, at }));
    const answers = await askCompiler("declarations", program, places, signal);
    for (const [index, occurrence] of occurrences.entries()) {
      const homes = answers[index] ?? [];
      const found = await flatMapAsync(homes, async ({ path, at }) => {
        const file = path ? await resolver.workspace.file(path) : undefined;
        return file?.declarations.filter(({ nameAt }) => nameAt === at) ?? [];
      });
      if (homes.length) meanings.set(occurrence, declared(found) ?? outside);
    }
  }
  return meanings;
}
