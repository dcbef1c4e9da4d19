import {
  anyLetters,
  type Declaration,
  declarationsOf,
  hasWord,
  isDistinctive,
  isNear,
  isPresent,
  isScript,
  type Meaning,
  moduleName,
  type Occurrence,
  type Resolver,
  sameSymbol,
  wordsOf,
} from "../../symbols/index.js";
import { constructorsOf } from "./constructors.js";
import { mayFit } from "./fit.js";
import type { Case } from "./judge.js";
import { isMemberAccess } from "./member-access.js";
import {
  answersAnything,
  isAddedAbove,
  isDeclaredUnread,
  isGeneratedAccessor,
  isMadeAnew,
  mayRemain,
} from "./supply.js";
import { standsIn } from "./targets.js";

/** A key, label, named argument or new variable that only shares the name. */
export function isMention(site: Occurrence): boolean {
  const { file, end, call } = site;
  const [before, after] = [file.codeBefore(site.at, 60), file.code.slice(end, end + 40)];
  const lead = file.codeBefore(site.at);
  const known = file.facts.onlyMentions?.(lead, after);
  if (known !== undefined) return known;
  if (anyLetters(/^\s*(package|namespace)\s+[\w.\\]*$/).test(lead)) return true;

  if (call || file.inImport(site.at)) return false;
  if (/^\s*(=(?![=>])|:=)/.test(after))
    return !isMemberAccess(site) || !!file.facts.dynamic || /[{,]\s*\.$/.test(before);
  if (isMemberAccess(site)) return false;
  return /^\??\s*:(?!:)/.test(after) && /(^|[\n{(,;]|\b(readonly|mut|let|pub))\s*$/.test(before);
}

type Resolved = Pick<Case, "live" | "sure"> | undefined;

/** What else a site can mean, when it resolves to the leftover. */
export async function byMeaning(
  resolver: Resolver,
  site: Occurrence,
  gone: Declaration,
  meaning: Meaning,
  constructs: boolean,
): Promise<Resolved> {
  const named = declarationsOf(meaning);
  const found = constructs && named.some(({ kind }) => kind === "type") ? await constructorsOf(resolver, named) : named;
  const live = found.filter(isPresent);
  // The compiler knows only head, so its answer names the successor.
  if (!found.includes(gone) && !(isScript(gone.file.path) && live.some((one) => sameSymbol(one, gone))))
    return undefined;
  if ((constructs && !live.length) || (await isAddedAbove(resolver, site, gone))) return undefined;
  if (live.length)
    return { live: declaredForCallers(live, gone), sure: !(await mayBeLibraryOverload(resolver, site, gone, live)) };
  if (await isGeneratedAccessor(resolver, site, gone)) return undefined;
  const isBare = !isMemberAccess(site) && !site.file.inImport(site.at);
  if (isBare && site.file.isBuiltin(gone.name)) return undefined;
  return { live, sure: !(await mayRemain(resolver, site, gone, meaning.is === "declared" && !!meaning.partial)) };
}

/** One overload was removed and none took its place. Where blocks add to a library's types, the library may have it. */
async function mayBeLibraryOverload({ workspace }: Resolver, site: Occurrence, gone: Declaration, live: Declaration[]) {
  const { facts, path, code } = gone.file;
  const isReplaced =
    gone.kind !== "function" || live.some(({ file, header }) => file.path === path && !code.includes(header));
  return facts.extensionBlocks && !isReplaced && facts.mayOutlive?.(workspace, gone, site);
}

/** Without overloads a caller sees the header's prototype, whatever the definitions say. */
function declaredForCallers(live: Declaration[], gone: Declaration): Declaration[] {
  const inHeader = live.filter(({ file }) => file.path === gone.file.path);
  return gone.file.facts.prototypes && !gone.file.facts.overloads && inHeader.length ? inHeader : live;
}

/** The receiver's type is unknown. If nothing else in the repository answers to the name, it was this member. */
export async function byElimination(
  resolver: Resolver,
  site: Occurrence,
  gone: Declaration,
  isShared: boolean,
): Promise<Resolved> {
  const { file, call } = site;
  if (!isMemberAccess(site) || gone.owner === undefined || gone.isConstructor || (gone.kind === "function" && !call))
    return undefined;
  const knowsOwner = hasWord(file.code, gone.owner);
  const distinctive = isDistinctive(gone.name);
  if (!distinctive && !(knowsOwner && gone.kind === "function")) return undefined;
  const members = (await resolver.workspace.namesakesOf(gone)).filter(
    (one) => one.owner !== undefined && standsIn(one, gone),
  );
  const live = members.filter((one) => sameSymbol(one, gone));
  const rivals = members.filter((one) => !live.includes(one) && mayFit(one, site));

  // A method that hands on to one of its own name wraps a library's.
  const wraps = hasWord(gone.body, gone.name);
  const alone =
    !rivals.length &&
    !isShared &&
    !wraps &&
    gone.kind === "function" &&
    !(await isDeclaredUnread(resolver.workspace, gone));
  const near =
    knowsOwner ||
    file.path === gone.file.path ||
    file.imports.some(({ module }) => module.includes(moduleName(gone.file.path)));
  // A library has many a method of two words, so a file that is a stranger to the owner may well mean that.
  const sure =
    alone &&
    distinctive &&
    (near || (!file.facts.dynamic && isNear(file, gone.file)) || wordsOf(gone.name).length > 2) &&
    (live.length > 0 ||
      !(
        (await answersAnything(resolver, gone)) ||
        (await isMadeAnew(resolver, gone.file, gone.name, true)) ||
        (await gone.file.facts.mayOutlive?.(resolver.workspace, gone, site))
      ));
  return sure || (distinctive && (near || alone) && !rivals.length) || (alone && knowsOwner)
    ? { live, sure }
    : undefined;
}
