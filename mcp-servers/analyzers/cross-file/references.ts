import { filterAsync, flatMapAsync, groupBy } from "../../../util/index.js";
import { type Change, changedFile, roleOf } from "../../repo/index.js";
import {
  type Declaration,
  isScript,
  type Meaning,
  meaningOf,
  meaningsOf,
  type Occurrence,
  occurrencesIn,
  occurrencesOf,
  pathsOf,
  type Resolver,
  searchWord,
  withReceiver,
} from "../../symbols/index.js";
import { hunkTouching } from "../changed-code.js";
import type { Hit } from "../types.js";
import { byElimination, byMeaning, isMention } from "./attribution.js";
import { constructorCalls } from "./constructors.js";
import { type Case, certainty, judge, lineOf } from "./judge.js";
import { isMemberAccess } from "./member-access.js";
import { rules } from "./rules.js";
import { isMadeAnew } from "./supply.js";
import { isVisible, successorsOf, withdrawnExports } from "./targets.js";

export interface Scene {
  resolver: Resolver;
  change: Change;
  signal: AbortSignal | undefined;
}

/** The users of one leftover that it leaves broken. */
export async function brokenUses({ resolver, change, signal }: Scene, gone: Declaration): Promise<Hit[]> {
  const successors = await successorsOf(resolver, gone);
  const stays = successors.some((one) => isVisible(one) === isVisible(gone));
  const constructs = gone.isConstructor || (gone.kind === "type" && stays);
  const callsOnly = stays && !constructs && gone.kind === "function";
  const { occurrences } = await occurrencesOf(resolver.workspace, gone, Infinity, callsOnly);
  const candidates = constructs
    ? await constructorCalls(resolver, gone, occurrences)
    : await Promise.all(occurrences.map((site) => (gone.owner ? withReceiver(resolver, site) : site)));
  const caseAt = (site: Occurrence, live: Declaration[], sure: boolean): Case => {
    const changed = changedFile(change, site.file.path);
    const lines = { fromLine: site.line, toLine: site.file.lineAt(site.call?.end ?? site.end) };
    const edited = !!changed && !!hunkTouching(changed, lines, "head");
    return { site, gone, live, sure, edited };
  };
  // Resolution costs searches, so it is spent only on sites that would be broken if they did refer to it.
  const suspects = candidates.filter(
    (site) =>
      roleOf(site.file.path) !== "vendored" && !isMention(site) && judge(caseAt(site, stays ? successors : [], true)),
  );
  const narrow = successors.length || constructs ? undefined : (open: Occurrence[]) => inDoubt(resolver, gone, open);
  const meanings = await meaningsOf(resolver, suspects, signal, narrow);
  const isShared = meanings.some(
    (meaning, index) => meaning.is === "outside" && isMemberAccess(suspects[index] as Occurrence),
  );
  const hits = await flatMapAsync([...suspects.entries()], async ([index, site]) => {
    const meaning = meanings[index] as Meaning;
    const found =
      meaning.is === "unknown"
        ? await byElimination(resolver, site, gone, isShared)
        : await byMeaning(resolver, site, gone, meaning, constructs);
    const hit = found && judge(caseAt(site, found.live, found.sure));
    return hit ? [{ site, hit }] : [];
  });
  return foldIntoImports(hits);
}

/**
 * The compiler takes seconds and knows only head. Where a name is gone for good it can only clear a site, so it is asked
 * about those that would be reported. For a method, the other sites show whether the standard library has one too.
 */
async function inDoubt(resolver: Resolver, gone: Declaration, open: Occurrence[]): Promise<Occurrence[]> {
  const scripts = open.filter(({ file }) => isScript(file.path));
  const accused = await filterAsync(scripts, (site) => byElimination(resolver, site, gone, false));
  return accused.length && gone.kind === "function" ? scripts : accused;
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
  return flatMapAsync(await withdrawnExports(resolver), async ({ name, from: { base } }) => {
    const matches = await workspace.mentionsIn(base.facts.family, searchWord(name, base.path));
    const files = await workspace.files(workspace.remaining(pathsOf(matches)));
    const sites = files.flatMap((file) => {
      const locals =
        name === "default" ? file.imports.filter(({ member }) => member === name).map(({ local }) => local) : [name];
      return locals
        .flatMap((local) => occurrencesIn(file, local))
        .filter((site) => file.inImport(site.at) || (isMemberAccess(site) && name !== "default"));
    });
    const meanings = await Promise.all(sites.map((site) => meaningOf(resolver, site)));
    signal?.throwIfAborted();
    const isSure = meanings.some(({ is }) => is === "withdrawn") && !(await isMadeAnew(resolver, base, name, false));
    return sites.flatMap((site, index): Hit[] => {
      const meaning = meanings[index];
      if (meaning?.is !== "withdrawn") return [];
      return [
        {
          ...lineOf(site),
          rule: rules.missingSymbol,
          title:
            name === "default"
              ? `The default export is still imported here, but ${meaning.at.path} no longer has one`
              : `\`${site.name}\` is still imported here, but ${meaning.at.path} no longer exports it`,
          certainty: certainty(isSure),
          evidence: [meaning.at],
        },
      ];
    });
  });
}
