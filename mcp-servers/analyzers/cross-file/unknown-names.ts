import { posix } from "node:path";
import { escapeRegex, flatMapAsync, groupBy, someAsync } from "../../../util/index.js";
import { type Match, roleOf } from "../../repo/index.js";
import {
  anyLetters,
  familyOf,
  isDistinctive,
  isHandWritten,
  isLeftover,
  looksLikeComment,
  looksLikeImport,
  occurrencesIn,
  pathsOf,
  wordOffsets,
} from "../../symbols/index.js";
import type { Hit } from "../types.js";
import { certainty, headerOf, lineOf } from "./judge.js";
import { beforeMember } from "./member-access.js";
import { isPlainCall, type Miss, missesIn } from "./misses.js";
import { hint, nearest } from "./nearest.js";
import type { NewCode } from "./new-code.js";
import { rules } from "./rules.js";
import { spelledIn } from "./unknown-namespaces.js";

const maxPrecedents = 20;
const declaring = "class|interface|enum|record|struct|trait|object|typealias|fun|function|val|var|const";

/** Whether a line only reads or calls a member of that name, and so cannot be what makes it. */
function onlyUses(line: string, name: string): boolean {
  return wordOffsets(line, name).every((index) => {
    const [before, after] = [line.slice(Math.max(index - 80, 0), index), line.slice(index + name.length, index + 200)];
    const isSet = anyLetters(/^(,[\w\s.,$>-]*|\s*:[^=:]*)?\s*(\|\||\?\?)?=(?![=>~])|^\s+in\b|^:\s*\w+$/).test(after);
    return beforeMember.test(before) && !isSet && !anyLetters(/\b(def|as|fun|pub use) [\w.:]*$/).test(before);
  });
}

/** Whether the holder's files spell the name in any way that could declare it. The grammar has no say in this. */
async function isSpelled({ quick, isAdded }: NewCode, { site, holder, how }: Miss): Promise<boolean> {
  const { name } = site;
  const spells = async (path: string) => {
    const isUser = path === site.file.path;
    if (holder.is === "module" && !familyOf(path)) return true;
    if (!(await quick.workspace.text(path)).includes(name)) return false;
    const file = await quick.workspace.file(path);
    if (!file) return true;
    if (holder.is === "module" && file.facts.exportLists) return file.facts.exportLists.mayExport(file, name);
    // At the top of a namespace only a keyword declares.
    if (holder.is === "package" && file.facts.modules === "namespace")
      return anyLetters(
        `\\b(${declaring})\\s[^(={;:]*\\b${escapeRegex(name)}\\b(?<!\\b(extends|implements)\\b[^{]*)`,
      ).test(file.code);
    return wordOffsets(file.text, name).some((index) => {
      if (file.inComment(index)) return false;
      if (file.inImport(index)) return !(isUser && how === "import" && file.lineAt(index) === site.line);
      if (how === "bare call" && isPlainCall(file, index, name)) return !isAdded(path, file.lineAt(index));
      return !onlyUses(file.textOfLines(file.lineAt(index)), name);
    });
  };
  return someAsync(holder.paths, spells);
}

/** The lines that hold the name, other than the change's own uses of it. */
async function otherMentions({ resolver, isAdded }: NewCode, { site, how }: Miss): Promise<Match[]> {
  const lines = (await resolver.workspace.mentions(site.name)).filter(
    ({ path, text }) => roleOf(path) !== "docs" && (!looksLikeComment(text) || /@\w|#\s*define/.test(text)),
  );
  const importers = new Set(pathsOf(lines.filter(({ text }) => looksLikeImport(text))));
  const isOwnUse = ({ path, line, text }: Match) =>
    isAdded(path, line) &&
    familyOf(path) === site.file.facts.family &&
    (onlyUses(text, site.name) || importers.has(path) || (how !== "member" && path === site.file.path));
  return lines.filter((line) => !isOwnUse(line));
}

/** Mentions leave bundles out, yet a bundled library can give members to an object that it is handed. */
async function isInBundle({ resolver: { workspace } }: NewCode, { site }: Miss): Promise<boolean> {
  const lines = await workspace.snapshot.search({ patterns: [site.name], wholeWord: true });
  return lines.some((line) => familyOf(line.path) === site.file.facts.family && !isHandWritten(line));
}

/** Older code takes the same name from the same place, so something out of view supplies it. */
async function hasPrecedent(code: NewCode, { site, holder }: Miss, mentions: Match[]): Promise<boolean> {
  const old = mentions.filter(
    ({ path, line }) => familyOf(path) === site.file.facts.family && !code.isAdded(path, line),
  );
  for (const [path, lines] of [...groupBy(old, ({ path }) => path)].slice(0, maxPrecedents)) {
    const file = await code.quick.workspace.file(path);
    if (!file) continue;
    const isOld = (line: number) => lines.some((one) => one.line === line);
    const sites = occurrencesIn(file, site.name).filter(({ line }) => isOld(line));
    const misses = await missesIn(code, file, isOld, sites);
    if (misses.some((miss) => miss.site.name === site.name && miss.holder.label === holder.label)) return true;
  }
  return false;
}

const packageOf = ({ site, holder }: Miss) => spelledIn(site.file, holder.label.split("."));

/** A package that older code takes other unknown names from is shared with a library or a generator. */
async function isShared({ resolver, isAdded }: NewCode, miss: Miss, known: string[]): Promise<boolean> {
  const { workspace } = resolver;
  const prefix = packageOf(miss);
  const taken = new RegExp(`${escapeRegex(spelledIn(miss.site.file, [prefix, ""]))}([A-Z]\\w*)\\s*(;|$| as )`);
  return (await workspace.mentions(prefix)).some(({ path, line, text }) => {
    const name = looksLikeImport(text) && !isAdded(path, line) && taken.exec(text)?.[1];
    return name && !known.includes(name);
  });
}

/** Generators name a class after the one that it is made from, or give it a name of their own. */
const soundsGenerated = (name: string, known: string[]) =>
  /^(R|BR|Manifest|Build\w*|\w+(Grpc|Kt|Binding|OuterClass|Protos?|_)|(Q|Dagger|Hilt_|AutoValue_|Immutable)[A-Z]\w*)$/.test(
    name,
  ) ||
  known.some(
    (one) =>
      name.startsWith(one) && /^(Impl|Builder|Factory|Args|Directions|\w*Adapter|_\w+)$/.test(name.slice(one.length)),
  );

/** Whether a name is surely missing, may be, or cannot be told to be. */
async function verdictOn(code: NewCode, miss: Miss, known: string[], isNear: boolean): Promise<boolean | undefined> {
  const { site, holder, isDirect } = miss;
  const { dynamic, extensible, traits, argumentTypes, modules } = site.file.facts;
  const isOpen = holder.forwards || holder.generates;
  // A macro can declare whole modules and pass their names on, so a like name beside it says nothing.
  if (holder.is === "module" && holder.generates && !dynamic) return undefined;
  // No library adds a constant or a variant.
  const isVariant =
    !dynamic && holder.is === "type" && /^\p{Lu}/u.test(site.name) && holder.types.every(({ isEnum }) => isEnum);
  const isExtended = holder.is === "type" && !!extensible && !miss.isStatic && !(isVariant && traits);
  if (((isOpen && !isVariant) || isExtended) && !isNear) return undefined;
  // The object may be of a subclass, or of another type than was inferred, where that name is at home.
  const isExact = holder.is !== "type" || (isDirect && !dynamic && !extensible && !!argumentTypes?.nominal && !isOpen);
  if ((!isExact && !isVariant && !isNear && !isDistinctive(site.name)) || (await isSpelled(code, miss)))
    return undefined;
  const mentions = await otherMentions(code, miss);
  if (holder.is === "type") {
    if (mentions.length && !(isExact && !(await hasPrecedent(code, miss, mentions)))) return undefined;
    if (dynamic && (await isInBundle(code, miss))) return undefined;
    return !isOpen || (isVariant && !holder.forwards);
  }
  const word = escapeRegex(site.name);
  const made = anyLetters(`\\.${word}\\s*=[^=]|["']${word}["']|macro_rules! ${word}|\\bas ${word}\\b`);
  // A schema can make a class, and a linter's list of files cannot.
  const ownFile = site.name + posix.extname(site.file.path);
  const mayBeMade = ({ path, text }: Match) =>
    familyOf(path) ? modules === "file" && made.test(text) : modules !== "file" && !text.includes(ownFile);
  if (mentions.some(mayBeMade) || (await hasPrecedent(code, miss, mentions))) return undefined;
  if (modules === "namespace" && (soundsGenerated(site.name, known) || (await isShared(code, miss, known))))
    return undefined;
  // A file of the package need not lie in the package's folder.
  const strays = modules === "namespace" ? await code.resolver.workspace.declared(site.name, site.file) : [];
  return strays.some((one) => one.namespace === holder.label && !one.parent && !isLeftover(one)) ? undefined : !isOpen;
}

/** Imported and qualified names that their module, package or type in the repository does not have. */
export async function unknownNames(code: NewCode): Promise<Hit[]> {
  const { file, isAdded, words } = code;
  const misses = await missesIn(code, file, (line) => isAdded(file.path, line), words);
  const groups = groupBy(misses, ({ site, holder }) => `${holder.label} ${site.name}`);
  return flatMapAsync([...groups.values()], async ([miss, ...repeats]): Promise<Hit[]> => {
    const { site, holder } = miss;
    const known = await holder.names();
    const meant = nearest(site.name, known);
    const sure = known.includes(site.name)
      ? undefined
      : await verdictOn(code, miss, known, !!(meant?.isSlip || meant?.isKin));
    if (sure === undefined) return [];
    const [home] = await code.quick.workspace.declaredIn(holder.paths, meant?.name ?? "\n");
    const name = holder.is === "package" ? packageOf(miss) : holder.label;
    const label = holder.is === "module" ? name.split("/").slice(-2).join("/") : `\`${name}\``;
    const lacks = holder.is === "type" ? "has no member" : file.facts.exportLists ? "exports no" : "has no";
    const shown = home ?? holder.types[0];
    return [
      {
        ...lineOf(site),
        rule: rules.unknownName,
        title: `${label} ${lacks} \`${site.name}\`${hint(meant?.name)}`,
        certainty: certainty(sure),
        evidence: [
          ...(shown ? [headerOf(shown)] : []),
          ...repeats.map(({ site }) => ({ ...lineOf(site), alike: true as const })),
        ],
        scope: "file",
      },
    ];
  });
}
