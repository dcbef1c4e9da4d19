import { roleOf } from "../../repo/index.js";
import {
  type Declaration,
  declarationsOf,
  familyOf,
  groupBy,
  isDistinctive,
  isExported,
  isLeftover,
  type Meaning,
  meaningOf,
  meaningsOf,
  moduleName,
  type Occurrence,
  occurrencesIn,
  occurrencesOf,
  pathsOf,
  type Resolver,
  sameSymbol,
  wordPattern,
  wordsOf,
} from "../../symbols/index.js";
import type { Hit } from "../types.js";
import { constructorCalls, constructorsOf } from "./constructors.js";
import { misfitAt } from "./fit.js";
import { type Case, judge, labelOf, lineOf } from "./judge.js";
import { rules } from "./rules.js";
import { successorsOf, withdrawnNames } from "./targets.js";

export interface Scene {
  resolver: Resolver;
  /** Whether the change added one of these lines, or removed one between them. */
  isEdited(path: string, fromLine: number, toLine: number): boolean;
  notes: string[];
  signal: AbortSignal | undefined;
}

const maxFiles = 400;

const textBefore = ({ file, at }: Occurrence) => file.code.slice(Math.max(at - 60, 0), at);
const isMemberAccess = (site: Occurrence) => /(\.|->|::)\s*$/.test(textBefore(site));

/** A key, label, named argument or new variable that only shares the name. */
function isMention(site: Occurrence): boolean {
  const { file, end, call } = site;
  const [before, after] = [textBefore(site), file.code.slice(end, end + 40)];
  const lead = file.code.slice(file.rangeOfLine(site.line).start, site.at);
  // The grammar does not look inside a directive, so its texts and comments are still there.
  if (
    file.facts.family === "c" &&
    /^\s*#\s*(if|elif|undef|pragma|error|warning)|\/[/*]|^([^"]*"[^"]*")*[^"]*"[^"]*$/.test(lead)
  )
    return true;
  if (/^\s*(package|namespace)\s+[\w.\\]*$/.test(lead)) return true;
  if (call || file.inImport(site.at)) return false;
  if (/^\s*(=(?![=>])|:=)/.test(after))
    return !isMemberAccess(site) || !!file.facts.dynamic || /[{,]\s*\.$/.test(before);
  if (isMemberAccess(site)) return false;
  return /^\??\s*:(?!:)/.test(after) && /(^|[\n{(,;]|\b(readonly|mut|let|pub))\s*$/.test(before);
}

/** The users of one leftover that it leaves broken. */
export async function brokenUses(scene: Scene, gone: Declaration): Promise<Hit[]> {
  const { resolver, signal } = scene;
  const successors = await successorsOf(resolver, gone);
  const { occurrences, unread } = await occurrencesOf(resolver.workspace, gone, maxFiles);
  if (unread)
    scene.notes.push(`${labelOf(gone)} has a very common name: ${unread} files that hold it were not checked.`);
  const stays = successors.some((one) => gone.owner !== undefined || isExported(one) === isExported(gone));
  const constructs = gone.isConstructor || (gone.kind === "type" && stays);
  const candidates = constructs ? await constructorCalls(resolver, gone, occurrences) : occurrences;
  const caseAt = (site: Occurrence, live: Declaration[], sure: boolean): Case => {
    const edited = scene.isEdited(site.file.path, site.line, site.file.lineAt(site.call?.end ?? site.end));
    return { site, gone, live, sure, edited };
  };
  // Resolution costs searches, so it is spent only on sites that would be broken if they did refer to it.
  const suspects = candidates.filter(
    (site) =>
      roleOf(site.file.path) !== "vendored" && !isMention(site) && judge(caseAt(site, stays ? successors : [], true)),
  );
  const meanings = await meaningsOf(resolver, suspects, signal);
  const isShared = meanings.some(
    (meaning, index) => meaning.is === "outside" && isMemberAccess(suspects[index] as Occurrence),
  );
  const hits = suspects.map(async (site, index) => {
    const meaning = meanings[index] as Meaning;
    const found =
      meaning.is === "unknown"
        ? await byElimination(resolver, site, gone, isShared)
        : await byMeaning(resolver, site, gone, meaning, constructs);
    const hit = found && judge(caseAt(site, found.live, found.sure));
    return hit ? [{ site, hit }] : [];
  });
  return foldIntoImports((await Promise.all(hits)).flat());
}

type Resolved = Pick<Case, "live" | "sure"> | undefined;

async function byMeaning(
  resolver: Resolver,
  site: Occurrence,
  gone: Declaration,
  meaning: Meaning,
  constructs: boolean,
): Promise<Resolved> {
  const named = declarationsOf(meaning);
  const found = constructs && named.some(({ kind }) => kind === "type") ? await constructorsOf(resolver, named) : named;
  const live = found.filter((one) => !isLeftover(one));
  // The compiler knows only head, so its answer names the successor.
  if (!found.includes(gone) && !(gone.file.facts.family === "javascript" && live.some((one) => sameSymbol(one, gone))))
    return undefined;
  if (constructs && !live.length) return undefined;
  if (live.length) return { live: declaredForCallers(live, gone), sure: true };
  const partial = meaning.is === "declared" && meaning.partial;
  const { dynamic, family, modules } = gone.file.facts;
  const inherits =
    partial &&
    (dynamic || modules === "folder" || family === "c") &&
    !(isDistinctive(gone.name) && !(await answersAnything(resolver, gone)));
  const isFallback = family === "c" && new RegExp(`#\\s*if.*\\b${gone.name}\\b`).test(gone.file.code);
  // In a dynamic language the object may be of a subclass that has the member.
  const namesakes = dynamic && gone.owner !== undefined ? await resolver.workspace.declared(gone.name, gone.file) : [];
  const lineages = await Promise.all(
    namesakes.flatMap((one) => (one.parent && !isLeftover(one) ? [resolver.members.lineage([one.parent])] : [])),
  );
  const movedDown = lineages.some(({ parents }) => parents.some(({ name }) => name === gone.owner));
  const parsesBadly =
    site.file.facts.family === "c" &&
    (await resolver.workspace.read(gone.file.path))?.match(wordPattern(gone.name)) &&
    site.file.path !== gone.file.path &&
    gone.kind !== "function";
  return { live, sure: !inherits && !isFallback && !movedDown && !parsesBadly };
}

/** A C caller sees the header's prototype, whatever the definitions say. */
function declaredForCallers(live: Declaration[], gone: Declaration): Declaration[] {
  const inHeader = live.filter(({ file }) => file.path === gone.file.path);
  return gone.file.language === "c" && inHeader.length ? inHeader : live;
}

async function answersAnything(resolver: Resolver, gone: Declaration): Promise<boolean> {
  const [owner] = await resolver.enclosingTypes(gone.file, gone.nameAt);
  const { parents } = await resolver.members.lineage(declarationsOf(owner));
  return parents.some(({ members }) =>
    members.some(({ name }) => /^(__getattr__|__call|__callStatic|__get|method_missing)$/.test(name)),
  );
}

/** The receiver's type is unknown. If nothing else in the repository answers to the name, it was this member. */
async function byElimination(
  resolver: Resolver,
  site: Occurrence,
  gone: Declaration,
  isShared: boolean,
): Promise<Resolved> {
  const { file, call } = site;
  if (!isMemberAccess(site) || gone.owner === undefined || gone.isConstructor || (gone.kind === "function" && !call))
    return undefined;
  const knowsOwner = wordPattern(gone.owner).test(file.code);
  const distinctive = isDistinctive(gone.name);
  if (!distinctive && !(knowsOwner && gone.kind === "function")) return undefined;
  const members = (await resolver.workspace.declared(gone.name, gone.file)).filter(
    (one) => one.owner !== undefined && !isLeftover(one),
  );
  const live = members.filter((one) => sameSymbol(one, gone));
  const rivals = members.filter((one) => !live.includes(one) && !(call && one.parameters && misfitAt(one, site, call)));

  // A method that hands on to one of its own name wraps a library's.
  const wraps = gone.file.code.slice(gone.headerEnd, gone.end).search(wordPattern(gone.name)) >= 0;
  const alone = !rivals.length && !isShared && !wraps && gone.kind === "function";
  const near =
    knowsOwner ||
    file.path === gone.file.path ||
    file.imports.some(({ module }) => module.includes(moduleName(gone.file.path)));
  const sure =
    alone &&
    distinctive &&
    (near || !file.facts.dynamic || wordsOf(gone.name).length > 2) &&
    (live.length > 0 || !(await answersAnything(resolver, gone)));
  return sure || (distinctive && (near || alone) && !rivals.length) || (alone && knowsOwner)
    ? { live, sure }
    : undefined;
}

/** Where the import itself is broken, the uses that follow from it are its evidence. */
function foldIntoImports(found: { site: Occurrence; hit: Hit }[]): Hit[] {
  return [...groupBy(found, ({ site }) => site.file.path).values()].flatMap((group) => {
    const imports = group.filter(({ site }) => site.file.inImport(site.at));
    if (!imports.length) return group.map(({ hit }) => hit);
    const uses = group.filter((one) => !imports.includes(one)).map(({ site }) => lineOf(site));
    return imports.map(({ hit }) => ({ ...hit, evidence: [...(hit.evidence ?? []), ...uses] }));
  });
}

/** Imports of a name that a module no longer passes on. */
export async function withdrawnImports({ resolver, signal }: Scene): Promise<Hit[]> {
  const { workspace } = resolver;
  const each = (await withdrawnNames(resolver)).map(async ({ name, from: { base } }) => {
    const matches = await workspace.mentions(name === "default" ? moduleName(base.path) : name);
    const paths = pathsOf(matches).filter(
      (path) => familyOf(path) === base.facts.family && !workspace.deleted.has(path),
    );
    const files = (await Promise.all(paths.slice(0, maxFiles).map((path) => workspace.file(path)))).filter(
      (file) => file !== undefined,
    );
    const sites = files.flatMap((file) => {
      const locals =
        name === "default" ? file.imports.filter(({ member }) => member === name).map(({ local }) => local) : [name];
      return locals
        .flatMap((local) => occurrencesIn(file, local))
        .filter((site) => file.inImport(site.at) || (isMemberAccess(site) && name !== "default"));
    });
    const meanings = await Promise.all(sites.map((site) => meaningOf(resolver, site)));
    signal?.throwIfAborted();
    return sites.flatMap((site, index): Hit[] => {
      const meaning = meanings[index];
      if (meaning?.is !== "withdrawn") return [];
      return [
        {
          ...lineOf(site),
          rule: rules.missingSymbol,
          title: `\`${site.name}\` is still imported here, but ${meaning.at.path} no longer exports it`,
          evidence: [meaning.at],
        },
      ];
    });
  });
  return (await Promise.all(each)).flat();
}
