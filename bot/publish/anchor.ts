import { type ChangedFile, type DiffLine, type Hunk, isFileOf, isMachineMade } from "../../mcp-servers/repo/index.js";
import { type Finding, holdsLine, type Span } from "../../policies/index.js";
import { range, unique } from "../../util/index.js";
import type { Footing, Reviewed } from "../facts.js";
import type { Anchor } from "../forges/index.js";
import { shortHash } from "../marker.js";

/** The part of a span that a forge will take a comment on: lines of one hunk, on one side. */
function locate(span: Span, files: ChangedFile[]): { anchor: Anchor; hunk: Hunk; changed: boolean } | undefined {
  const side = span.side ?? "head";
  const file = files.find((each) => isFileOf(span, each));
  // Forges do not agree on how to name an unchanged line of the base side, so only removed lines are used there.
  const inSpan = ({ kind, oldLine, newLine }: DiffLine) =>
    side === "head" ? kind !== "-" && holdsLine(span, newLine) : kind === "-" && holdsLine(span, oldLine);
  const places = (file?.hunks ?? []).flatMap((hunk) => {
    const lines = hunk.lines.filter(inSpan);
    const [first, last] = [lines[0], lines.at(-1)];
    if (!file || !first || !last) return [];
    const anchor: Anchor = { path: file.path, oldPath: file.oldPath, side, first, last };
    return { anchor, hunk, changed: lines.some(({ kind }) => kind !== " ") };
  });
  return places.find(({ changed }) => changed) ?? places[0];
}

/** The finding's own lines if the diff shows them, or else the evidence that it does show. */
export function anchorOf(finding: Finding, files: ChangedFile[]): Anchor | undefined {
  const elsewhere = finding.evidence.flatMap((span) => locate(span, files) ?? []);
  return (locate(finding, files) ?? elsewhere.find(({ changed }) => changed) ?? elsewhere[0])?.anchor;
}

/** Whether a replacement for the anchored lines is one for the finding's lines. */
export const coversExactly = ({ path, side, first, last }: Anchor, span: Span): boolean =>
  side === "head" &&
  !span.side &&
  path === span.path &&
  first.newLine === span.fromLine &&
  last.newLine === span.toLine;

/** Leaves out line numbers and context, which a rebase changes. */
const hunkHash = (path: string, { lines }: Hunk) =>
  shortHash([path, lines.flatMap(({ kind, text }) => (kind === " " ? [] : kind + text))]);

export const allHunks = (files: ChangedFile[]): string[] =>
  files.flatMap(({ path, hunks }) => hunks.map((hunk) => hunkHash(path, hunk)));

/** An edit this many lines away, such as a new guard, may mend a finding. */
const reach = 3;
const mostStretches = 12;

/** A line of the diff with those around it. Leaves out the path, which a rename changes. */
const stretchHash = ({ lines }: Hunk, index: number) =>
  shortHash(lines.slice(Math.max(0, index - reach), index + reach + 1).map(({ kind, text }) => kind + text));

/** A hash for each line is costly in a large change, so none is made once nothing is sought, and none is kept. */
export function lostStretches(earlier: Pick<Footing, "stretches">[], files: ChangedFile[]): string[] {
  const sought = new Set(earlier.flatMap(({ stretches = [] }) => stretches));
  for (const hunk of files.flatMap(({ role, hunks }) => (isMachineMade(role) ? [] : hunks))) {
    for (let index = 0; sought.size && index < hunk.lines.length; index++) sought.delete(stretchHash(hunk, index));
  }
  return [...sought];
}

/** The parts of the diff that hold the finding or its evidence. */
export function footingOf(finding: Finding, files: ChangedFile[]): Footing {
  const places = [finding, ...finding.evidence].flatMap((span) => locate(span, files) ?? []);
  const stretches = places.flatMap(({ anchor, hunk }) => {
    const [first, last] = [hunk.lines.indexOf(anchor.first), hunk.lines.indexOf(anchor.last)];
    const centres = range(first, last).filter((index) => (index - first) % (2 * reach + 1) === 0 || index === last);
    return centres.map((index) => stretchHash(hunk, index));
  });
  return {
    hunks: places.map(({ anchor, hunk }) => hunkHash(anchor.path, hunk)),
    stretches: unique(stretches).slice(0, mostStretches),
  };
}

/**
 * Whether the code under an earlier finding has changed. Neither sign is enough alone: a rebase changes the lines
 * around it, and its hunk may be a whole new file.
 */
export function wasTouched(then: Footing, { hunks, lostStretches = [] }: Reviewed): boolean {
  if (!hunks || then.hunks.every((hash) => hunks.includes(hash))) return false;
  return then.stretches?.some((hash) => lostStretches.includes(hash)) ?? true;
}
