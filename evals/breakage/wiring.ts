import { fieldsOf, git, roleOf, type Snapshot, splitLines } from "../../mcp-servers/repo/index.js";
import { languageOf } from "../../mcp-servers/symbols/index.js";
import { lineSpan, type Span } from "../../policies/index.js";
import { escapeRegex } from "../../util/index.js";
import { type Origin, openRange, sourcesAmong } from "../commits.js";
import { shuffled } from "../random.js";
import { mostVaried, withId } from "./cases.js";
import { type Seam, type Sort, sorts } from "./seams.js";
import type { BreakageCase, Generating } from "./types.js";

type Texts = [path: string, text: string][];

const mostFiles = 40;
/** Ends the variant of a case that removes the name and gives it no other. */
const removal = "-removed";
const mostTries = 80;
/** A module may share the name, and is not renamed. */
const loadsFile = /\b(import|require|from)[ (]["']|^import\b|^\s*(\w+ )?"[\w.]+\/[^" ]+"$/;
const isHistory = (path: string) => /migrat/i.test(path);
const isWritten = ([path, text]: Texts[0]) => roleOf(path, text) === "source" && !isHistory(path);

/** The name as someone might lengthen it, in its own style. */
function lengthened(word: string): string {
  const joint = /[-_]/.exec(word)?.[0];
  if (word === word.toUpperCase()) return `${word}_MAIN`;
  return joint ? `${word}${joint}main` : `${word}Main`;
}

const linesMatching = ([path, text]: Texts[0], pattern: RegExp): Span[] =>
  splitLines(text).flatMap((line, index) =>
    line.length < 500 && pattern.test(line) && !/^\s*(\/\/|#\s|\/?\*|--)/.test(line) ? lineSpan(path, index + 1) : [],
  );

function renamedIn(text: string, { word, spellings = [word], after = "(?<![\\w-])" }: Seam, lines = /./): string {
  const pattern = new RegExp(`${after}(${spellings.map(escapeRegex).join("|")})(?![\\w-])`, "g");
  return text.replace(/.+/g, (line) =>
    lines.test(line) && !loadsFile.test(line) ? line.replace(pattern, lengthened) : line,
  );
}

/** Every file that holds the word, by git's own search. None if they are too many. */
async function holdersOf(words: string[], { repo, commit }: Origin, base: Snapshot): Promise<Texts> {
  const args = ["grep", "-lzIwF", ...words.flatMap((word) => ["-e", word]), commit];
  const paths = fieldsOf(await git(args, { cwd: repo }).catch(() => ""));
  if (paths.length > mostFiles * 3) return [];
  const texts: Texts = [];
  for (const path of paths.map((name) => name.slice(commit.length + 1)))
    texts.push([path, (await base.read(path)) ?? ""]);
  return texts;
}

/** The files that give a name, and the others that depend on it. */
function sidesOf(
  { word, gives, uses, within, step }: Seam,
  sort: Sort,
  holders: Texts,
): { givers: Texts; users: Texts } {
  const has = (file: Texts[0], lines: RegExp) => linesMatching(file, lines).length > 0;
  const mayGive = (file: Texts[0]) => (step ? !file[0].includes("test") : isWritten(file));
  const givers = holders.filter((file) => mayGive(file) && sort.providers.test(file[0]) && has(file, gives));
  const users = holders.filter(
    (file) => isWritten(file) && sort.consumers.test(file[0]) && has(file, uses) && (within?.test(file[1]) ?? true),
  );
  if (!sort.leavesOne) return { givers, users: users.filter((file) => !givers.includes(file)) };
  const isOnlyQuoted = holders
    .filter(([path]) => !["docs", "test"].includes(roleOf(path)))
    .every((file) => users.includes(file) && !file[1].replace(new RegExp(uses, "g"), "").includes(word));
  return { givers: users.slice(0, -1), users: isOnlyQuoted && users.length > 2 ? users.slice(-1) : [] };
}

/** The fault, with every file that spells the name brought in line. Schemas and migrations stay as they were. */
function twinOf(fault: Texts, seam: Seam, holders: Texts, users: Texts): Texts {
  const isSchema = (path: string) => seam.step && path.endsWith(".sql") && !users.some(([user]) => user === path);
  const mended = [...new Map([...holders, ...fault])].flatMap(([path, text]): Texts => {
    const renamed = isHistory(path) || isSchema(path) ? text : renamedIn(text, seam, seam.mends);
    return renamed === text ? [] : [[path, renamed]];
  });
  return [...fault, ...mended];
}

/** The break and its twin, or for a removal the break alone. Nothing if the name has no single giver or no dependent. */
function casesAt(seam: Seam, sort: Sort, holders: Texts, origin: Origin, wantsRemoval: boolean): BreakageCase[] {
  const { word, gives, uses, step } = seam;
  const { givers, users } = sidesOf(seam, sort, holders);
  const sites = givers.flatMap((file) => linesMatching(file, gives));
  const [first] = givers;
  if (!first || !users.length || users.length > mostFiles || (!sort.many && sites.length > 1)) return [];

  const line = splitLines(first[1])[(sites[0]?.fromLine ?? 0) - 1] ?? "";
  const removes = wantsRemoval && !!(step || sort.removable?.test(line));
  const edit = (text: string) => (removes ? text.replace(`${line}\n`, "") : renamedIn(text, seam, gives));
  const fault: Texts = step
    ? [step(removes ? undefined : lengthened(word))]
    : givers.map(([path, text]) => [path, edit(text)]);
  const twin = twinOf(fault, seam, holders, users);
  const common = {
    variant: `${sort.variant}${removes ? removal : ""}`,
    source: origin.name,
    language: languageOf(first[0]) ?? "",
    oracle: "planted",
    repo: origin.repo,
    base: origin.commit,
    title: "Tidy up names",
    sites: step ? fault.map(([path]) => lineSpan(path, 1)) : sites,
    claim: `\`${word}\` is ${removes ? "gone" : "renamed"}, but ${users[0]?.[0]} still depends on it.`,
  };
  const broken = users.flatMap((file) => linesMatching(file, uses));
  return [
    withId({ ...common, kind: "wiring", files: Object.fromEntries(fault), broken }),
    ...(removes ? [] : [withId({ ...common, kind: "wiring-twin", files: Object.fromEntries(twin), broken: [] })]),
  ];
}

async function seamsOf(sort: Sort, base: Snapshot, seed: number): Promise<Seam[]> {
  const paths = sourcesAmong(await base.list(), sort.providers);
  const seams = new Map<string, Seam>();
  for (const path of paths) {
    const text = (await base.read(path)) ?? "";
    try {
      if (roleOf(path, text) === "source") for (const seam of sort.seams(text, path)) seams.set(seam.word, seam);
    } catch {
      // A template is no data file.
    }
  }
  return shuffled([...seams.values()], [seed, sort.variant]);
}

/** A name renamed or removed on the side that gives it. In the twin, every file that spells it follows. */
export async function wiringCases(origin: Origin, { count, seed }: Generating): Promise<BreakageCase[]> {
  await using change = await openRange(origin.repo, origin.commit);
  const planted: BreakageCase[][] = [];
  for (const sort of sorts) {
    let made = 0;
    for (const seam of (await seamsOf(sort, change.base, seed)).slice(0, mostTries)) {
      const holders = await holdersOf(seam.spellings ?? [seam.word], origin, change.base);
      const cases = casesAt(seam, sort, holders, origin, made % 3 === 2);
      if (!cases.length) continue;
      planted.push(cases);
      if (++made * 3 >= count) break;
    }
  }
  return mostVaried(planted, count, (variant) => variant.replace(removal, ""));
}
