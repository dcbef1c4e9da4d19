import type { ChangedFile, DiffLine, Hunk } from "../../mcp-servers/repo/index.js";
import { type Finding, holdsLine, type Span } from "../../policies/index.js";
import type { Anchor } from "../forges/index.js";
import { shortHash } from "../marker.js";

/** The part of a span that a forge will take a comment on: lines of one hunk, on one side. */
function locate(span: Span, files: ChangedFile[]): { anchor: Anchor; hunk: Hunk; changed: boolean } | undefined {
  const side = span.side ?? "head";
  const file = files.find(({ path, oldPath }) => span.path === path || (side === "base" && span.path === oldPath));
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

/** The hunks that hold the finding or its evidence. */
export const hunksUnder = (finding: Finding, files: ChangedFile[]): string[] =>
  [finding, ...finding.evidence]
    .flatMap((span) => locate(span, files) ?? [])
    .map(({ anchor, hunk }) => hunkHash(anchor.path, hunk));
