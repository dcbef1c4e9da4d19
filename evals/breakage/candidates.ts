import type { SgNode } from "@ast-grep/napi";
import { isMasked, roleOf, type Snapshot } from "../../mcp-servers/repo/index.js";
import { kindOf } from "../../mcp-servers/symbols/index.js";
import { inBatches } from "../../util/index.js";
import { sourcesAmong } from "../commits.js";
import { shuffled } from "../random.js";
import { dialectOf } from "./dialects.js";
import { contractVariants, functionsIn, type Mutation, mentionsOf, mutationOf } from "./mutation.js";
import type { Oracle } from "./oracles/index.js";

export interface Candidate {
  mutation: Mutation;
  /** Every file for the compiler that holds the function's name, as it was. */
  texts: Map<string, string>;
  /** The file with the definition, and for C the headers that declare it. */
  edited: Map<string, string>;
  /** Whether the name also appears in code or configuration that the compiler does not read. */
  namedElsewhere: boolean;
  /** Whether the function is passed around as a value, which may get it arguments that no checker objects to. */
  isPassedOn: boolean;
}

/** A name in more files would collide with every other in its batch. */
const mostFiles = 15;
const filesPerSearch = 60;

/** Functions that other files name, each with a mutation, in batches within which no file is named twice. */
export async function* candidateBatches(
  base: Snapshot,
  oracle: Oracle,
  { seed, size }: { seed: number; size: number },
) {
  const sources = shuffled(sourcesAmong(await base.list(), oracle.sources), seed);
  const tried = new Map(contractVariants.map((variant) => [variant, 0]));
  let batch: Candidate[] = [];
  for (const paths of inBatches(sources, filesPerSearch)) {
    const functions = await namedFunctions(base, paths, seed);
    for (const { path, text, name, files } of functions) {
      const own = files.filter((file) => oracle.sources.test(file));
      const isShared = sourcesAmong(files, oracle.sources).length >= 2;
      const collides = own.some((file) => batch.some(({ texts }) => texts.has(file)));
      if (!isShared || own.length > mostFiles || collides) continue;
      const rarestFirst = [...tried].sort((a, b) => a[1] - b[1]).map(([variant]) => variant);
      const mutation = rarestFirst.reduce<Mutation | undefined>(
        (first, variant) => first ?? mutationOf(variant, path, text, name),
        undefined,
      );
      const candidate = mutation && (await candidateFor(mutation, base, own));
      if (!candidate) continue;
      tried.set(mutation.variant, (tried.get(mutation.variant) ?? 0) + 1);
      batch.push({
        ...candidate,
        namedElsewhere: files.some((file) => !own.includes(file) && roleOf(file) !== "docs"),
      });
      if (batch.length < size) continue;
      yield batch;
      batch = [];
    }
  }
  if (batch.length) yield batch;
}

async function namedFunctions(base: Snapshot, paths: string[], seed: number) {
  const functions = [];
  for (const path of paths) {
    const text = await base.read(path);
    if (!text || text.length > 300_000 || roleOf(path, text) !== "source") continue;
    functions.push(
      ...shuffled(functionsIn(path, text), [seed, path])
        .slice(0, 6)
        .map((name) => ({ path, text, name })),
    );
  }
  const holders = new Map(functions.map(({ name }) => [name, new Set<string>()]));
  const matches = holders.size ? await base.search({ patterns: [...holders.keys()], wholeWord: true }) : [];
  for (const { path, text } of matches) for (const word of text.split(/\W+/)) holders.get(word)?.add(path);
  return functions.map((one) => ({ ...one, files: [...(holders.get(one.name) ?? [])].sort() }));
}

const isImportOrExport = (node: SgNode) => /^(import_|export_clause)/.test(kindOf(node));

async function candidateFor(mutation: Mutation, base: Snapshot, files: string[]) {
  const texts = new Map<string, string>();
  const edited = new Map<string, string>();
  let isCalled = false;
  let isPassedOn = false;
  for (const path of files) {
    const text = await base.read(path);
    // A mask is not code, and would end up in the compiler's input.
    if (text === undefined || isMasked(text) || !dialectOf(path)) return undefined;
    texts.set(path, text);
    const mentions = mentionsOf(path, text, mutation.name);
    isPassedOn ||= mentions.some(({ list, node }) => !list && !node.ancestors().some(isImportOrExport));
    if (path === mutation.path || (path.endsWith(".h") && mentions.some(({ isDeclaration }) => isDeclaration))) {
      const rewritten = mutation.rewrite(path, text);
      if (rewritten === undefined) return undefined;
      edited.set(path, rewritten);
    } else isCalled ||= roleOf(path) === "source" && mentions.some(({ list, isDeclaration }) => list && !isDeclaration);
  }
  return isCalled && edited.has(mutation.path) ? { mutation, texts, edited, isPassedOn } : undefined;
}
