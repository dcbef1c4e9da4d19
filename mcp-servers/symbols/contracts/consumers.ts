import { escapeRegex, groupBy, memoize, once, unique } from "../../../util/index.js";
import { type Change, isAddedIn, type Match, roleOf, type Snapshot, splitLines } from "../../repo/index.js";
import { byWord } from "../resolve/by-word.js";
import { hasWord } from "../source/expressions.js";
import { isAside, looksLikeImport } from "../source/words.js";
import { identity, providersIn, spellingsOf, withName, withoutSqlComments } from "./forms.js";
import type { Break, Contract, Scene, Withdrawn } from "./types.js";

/** A line this near that has the new name shows that both are served on purpose. */
const fallbackReach = 2;

/** Head, as far as it bears on the names that went. */
export interface Mentions {
  /** The lines with this word that people wrote, and that are more than a remark. */
  of(word: string): Match[];
  isNew(place: { path: string; line: number }): boolean;
}

/** One search for all the words. */
export async function searchFor(words: string[], change: Change): Promise<Mentions> {
  const { head } = change;
  const isWritten = (role: string) => role === "source" || role === "test";
  const files = (await head.list()).filter((path) => isWritten(roleOf(path)));
  const found = await head.search({ patterns: unique(words), wholeWord: true, files });
  const live: Match[] = [];
  for (const [path, matches] of groupBy(found, (match) => match.path)) {
    const whole = (await head.read(path)) ?? "";
    if (!isWritten(roleOf(path, whole))) continue;
    const bare = withoutSqlComments(whole, path);
    const lines = bare === whole ? [] : splitLines(bare);
    const written = matches.map((match) => ({ ...match, text: lines[match.line - 1] ?? match.text }));
    live.push(...written.filter(({ text }) => !isAside(text)));
  }
  const isAdded = isAddedIn(change);
  return { of: memoize(byWord(live, words)), isNew: ({ path, line }) => isAdded(path, line) };
}

/** Finds the lines that still depend on the withdrawn names of one contract. */
export function consumerFinder(contract: Contract, { head, files }: Change, mentioned: Mentions) {
  const { providers: forms } = contract;
  const mayProvide = (path: string) => roleOf(path) === "source" && forms.some((form) => form.files.test(path));
  const isImplicit = (path: string) => forms.some((form) => form.implicit && form.files.test(path));
  const moved = new Set(files.flatMap(({ path, status }) => (status === "renamed" ? path : [])));
  const read = memoize(async (path) => {
    const text = (await head.read(path)) ?? "";
    return { path, text, providers: providersIn(forms, path, text) };
  });
  const implicit = once(async () => (await head.list()).filter(isImplicit));
  // Many names of one change are asked of the same files.
  const providedBy = memoize(async (paths): Promise<Pick<Scene, "texts" | "providers">> => {
    const all = await Promise.all(paths.split("\0").filter(mayProvide).map(read));
    return {
      texts: new Map(all.map(({ path, text }) => [path, text])),
      providers: all.flatMap(({ providers }) => providers),
    };
  });

  /** What is still provided by the files that may give the name. */
  async function remaining(gone: Withdrawn, mentions: Match[]) {
    const paths = new Set([gone.path, ...mentions.map(({ path }) => path).filter(mayProvide), ...(await implicit())]);
    return providedBy([...paths].join("\0"));
  }

  return async (gone: Withdrawn): Promise<Break["consumers"]> => {
    const spellings = spellingsOf(gone);
    const mentions = unique(spellings.flatMap(mentioned.of));
    const uses = await inConsumerForm(contract, spellings, mentions, head);
    if (!uses.length) return [];
    const rest = await remaining(gone, mentions);
    const hasMoved = rest.providers.some(
      (one) =>
        one.name === gone.name &&
        (!gone.to || identity(one) === identity(gone)) &&
        (mentioned.isNew(one) || moved.has(one.path)),
    );
    if (hasMoved && !gone.retracted) return [];
    const successors = gone.to && contract.asksForSuccessor ? mentioned.of(gone.to) : [];
    return uses.flatMap(({ use, lines, doubtful }) => {
      const verdict = contract.judge({ gone, use, lines, mentions, successors, ...rest });
      const around = lines.slice(Math.max(use.line - 1 - fallbackReach, 0), use.line + fallbackReach).join("\n");
      if (verdict === "unrelated" || (gone.to && hasWord(around, gone.to))) return [];
      // A test may name what is gone in order to show that it is.
      return { ...use, proven: verdict === "proven" && !doubtful && !gone.doubtful && roleOf(use.path) === "source" };
    });
  };
}

/** The mentions that are written as a consumer is, each with the lines of its file. */
async function inConsumerForm({ consumers }: Contract, spellings: string[], mentions: Match[], head: Snapshot) {
  const name = `(?:${spellings.map(escapeRegex).join("|")})`;
  const patterns = consumers.map(({ line }) => withName(line, name));
  const uses = [];
  for (const [path, matches] of groupBy(mentions, (match) => match.path)) {
    const text = withoutSqlComments((await head.read(path)) ?? "", path);
    const applies = consumers.map(({ files, when }) => files.test(path) && (when?.test(text) ?? true));
    const lines = applies.includes(true) ? splitLines(text) : [];
    for (const use of matches.filter((match) => !looksLikeImport(match.text))) {
      // A long first argument stands on the line below its call.
      const above = lines[use.line - 2] ?? "";
      const written = above.endsWith("(") ? above + use.text.trim() : use.text;
      const form = consumers.find(
        (_, index) => applies[index] && [use.text, written].some((one) => patterns[index]?.test(one)),
      );
      if (form) uses.push({ use, lines, doubtful: form.doubtful });
    }
  }
  return uses;
}
