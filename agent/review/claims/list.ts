import { findNodeAtLocation, parseTree } from "jsonc-parser";
import type { z } from "zod";
import { atLeast, cites, isGrave, overlaps } from "../../../policies/index.js";
import { parseJson, unique } from "../../../util/index.js";
import type { Seen } from "../../conversation/index.js";
import type { Planner } from "../planner.js";
import { anchored } from "./anchor.js";
import { type Claim, type Regrading, type Stated, toClaim } from "./claim.js";
import { emptiness, type Said } from "./empty-claims.js";
import { covers, sameWords } from "./same-fault.js";

/** The claims that stand in one conversation. */
export interface ClaimList {
  claims: Claim[];
  /** Ids are not used twice. */
  lastId: number;
  /** Why there may be more to say. Each keeps the change from approval. */
  gaps: string[];
}

export const noClaims: ClaimList = { claims: [], lastId: 0, gaps: [] };

export const withGap = (list: ClaimList, gap: string): ClaimList => ({
  ...list,
  gaps: unique([...list.gaps, gap]),
});

type Entry = Stated | Regrading;

const isRepeat = (claim: Claim, before: Claim[], standing: Claim[]): boolean =>
  before.some((other) => sameWords(other, claim) || covers(other, claim)) ||
  (!claim.id && standing.some((other) => sameWords(other, claim) && overlaps(other, claim)));

/** How many of a reply's entries are read: all, unless two in a row are repeats. */
function lengthBeforeLoop(entries: Entry[], standing: Claim[], seen: Seen): number {
  const claims = entries.map((entry) => ("at" in entry ? toClaim(entry, seen) : undefined));
  const repeats = claims.map((claim, index) =>
    claim
      ? isRepeat(
          claim,
          claims.slice(0, index).flatMap((other) => other ?? []),
          standing,
        )
      : entries.slice(0, index).some((other) => JSON.stringify(other) === JSON.stringify(entries[index])),
  );
  const second = repeats.findIndex((repeat, index) => repeat && repeats[index - 1]);
  return second < 0 ? Infinity : second + 1;
}

/** For a question whose reply has a list of `findings`: stops a model that loops, and keeps what it wrote until then. */
export function loopGuard(entrySchema: z.ZodType<Entry>, { claims }: ClaimList, seen: Seen) {
  const whole = (text: string, ...path: string[]) => {
    const json = text.slice(Math.max(0, text.indexOf("{")));
    const root = parseTree(json);
    const members = (root && findNodeAtLocation(root, path)?.children) ?? [];
    return members.flatMap(({ offset, length, type }) => {
      const source = json.slice(offset, offset + length);
      const value = parseJson(type === "property" ? `{${source}}` : source);
      return value === undefined ? [] : [value];
    });
  };
  const entriesIn = (text: string) =>
    whole(text, "findings").flatMap((entry) => entrySchema.safeParse(entry).data ?? []);
  return {
    enough: (text: string) => /\}[^"]{0,3}"?$/.test(text) && lengthBeforeLoop(entriesIn(text), claims, seen) < Infinity,
    salvage(text: string) {
      const findings = entriesIn(text);
      return findings.length ? JSON.stringify(Object.assign({}, ...whole(text), { findings })) : undefined;
    },
  };
}

interface Reading {
  planner: Pick<Planner, "surroundingsOf" | "emit">;
  seen: Seen;
  said: Said;
  /** The length at which the grammar ends the list. */
  most: number;
}

/** The list after one reply: its new claims checked by code, and its revisions made. */
export async function withEntries(
  before: ClaimList,
  entries: Entry[],
  { planner, seen, said, most }: Reading,
): Promise<ClaimList> {
  let { claims, lastId } = before;
  const gaps = new Set(before.gaps);
  const length = lengthBeforeLoop(entries, claims, seen);
  if (length < Infinity) gaps.add("the model began to repeat itself, so its list of findings was cut");
  else if (entries.length >= most) gaps.add("the model filled its list of findings, and there may be more");

  const replace = (old: Claim, ...next: Claim[]) => claims.flatMap((claim) => (claim === old ? next : claim));
  const bearing = (claim: Claim) => anchored(claim, seen, planner.surroundingsOf);
  const stated: Claim[] = [];
  for (const entry of entries.slice(0, length)) {
    const revised = before.claims.some(({ id }) => id === entry.id)
      ? claims.find(({ id }) => id === entry.id)
      : undefined;
    if (!("at" in entry)) {
      if (!revised) continue;
      const { severity } = entry;
      const evidence = [...revised.evidence, ...entry.evidence.flatMap((place) => seen.span(place) ?? [])];
      claims =
        severity === "withdrawn"
          ? replace(revised)
          : replace(revised, (await bearing({ ...revised, severity, evidence })) ?? revised);
      continue;
    }

    const written = { ...toClaim(entry, seen), id: revised?.id ?? 0 };
    const repeat = isRepeat(written, stated, before.claims);
    stated.push(written);
    const flaw = emptiness(written, said);
    const claim = flaw ? undefined : await bearing(written);
    if (!claim) {
      const reason = flaw ?? "the names that it quotes have nothing to do with its lines";
      planner.emit({ type: "dropped", claim: written, reason });
      if (isGrave(written)) gaps.add(`a grave claim was dropped, because ${reason}`);
      continue;
    }
    // The same words at another place are one cause with two places.
    const twin = claims.find(
      (other) => other !== revised && (sameWords(other, claim) || (repeat && covers(other, claim))),
    );
    if (twin && atLeast(twin.severity, claim.severity) && twin.confidence >= claim.confidence) {
      if (!cites(twin, claim)) {
        const { path, fromLine, toLine } = claim;
        claims = replace(
          twin,
          (await bearing({ ...twin, evidence: [...twin.evidence, { path, fromLine, toLine, alike: true }] })) ?? twin,
        );
      }
      continue;
    }
    // A claim that is made again, with more code in view, takes the place of the first. An id that a model has put on
    // another fault must not erase the first one.
    const isRewording = revised && [revised, ...revised.evidence].some((span) => cites(claim, span));
    const old = isRewording
      ? revised
      : claims.find((other) => covers(claim, other) && claim.confidence >= other.confidence);
    claims = old ? replace(old, { ...claim, id: old.id }) : [...claims, { ...claim, id: ++lastId }];
  }
  return { claims, lastId, gaps: [...gaps] };
}
