import { posix } from "node:path";
import { clip } from "../util/index.js";
import { policyFolder } from "./defaults.js";

export interface Guideline {
  /** Globs; absent when it applies everywhere. */
  paths?: string[];
  text: string;
}

export interface Guidance {
  guidelines: Guideline[];
  /** The paths that the guidance files link to or import, whether or not they exist. */
  linkedFiles: string[];
  /** What could not be read. */
  notes: string[];
}

export interface Files {
  list(): Promise<string[]>;
  read(path: string): Promise<string | undefined>;
  linkTarget?(path: string): Promise<string | undefined>;
}

const guidanceName = /(?<=^|\/)(AGENTS\.md|(\.claude\/)?CLAUDE\.md|\.github\/copilot-instructions\.md)$/;
export const ownGuidance = `${policyFolder}/guidelines.md`;
/** `@docs/style.md` brings that file in, unless it stands in code. */
const importMark = /```[\s\S]*?```|`.*?`|(?<=^|\s)@([\w./-]*\w\.(?:md|mdc|txt))\b/g;
/** A folder's guidance is sent again with each part of a change. */
const maxFolderCharacters = 4000;

export const isGuidanceFile = (path: string): boolean => guidanceName.test(path);

/** Each file speaks for the folder that holds it. Links are followed within `files`, never onto the disk. */
export async function loadGuidance(files: Files, paths: string[]): Promise<Guidance> {
  const guidance: Guidance = { guidelines: [], linkedFiles: [], notes: [] };
  const folderOf = (path: string) => (path === ownGuidance ? "" : path.replace(guidanceName, ""));
  const starts = paths.filter((path) => path === ownGuidance || isGuidanceFile(path));
  const said: { folder: string; text: string }[] = [];

  async function visit(path: string, start: string, met: Set<string>): Promise<void> {
    if (met.has(path)) return;
    met.add(path);
    if (path !== start) guidance.linkedFiles.push(path);
    const follow = (target: string) =>
      visit(posix.isAbsolute(target) ? target : posix.join(posix.dirname(path), target), start, met);
    const target = await files.linkTarget?.(path);
    if (target !== undefined) return follow(target);

    const text = (await files.read(path))?.trim();
    if (text === undefined) {
      const place = path === start ? path : `${path}, to which ${start} leads,`;
      guidance.notes.push(`The guidance in ${place} was not read: it is not a UTF-8 text file of this repository.`);
      return;
    }
    const folder = folderOf(start);
    const isKnown = said.some((each) => each.text === text && folder.startsWith(each.folder));
    if (!isKnown && /\w/.test(text.replace(importMark, (all, file) => (file ? "" : all)))) said.push({ folder, text });
    for (const [, imported] of text.matchAll(importMark)) if (imported) await follow(imported);
  }

  // Outer folders come first, and at the top the file that was written for the review.
  const rank = (path: string) => (path === ownGuidance ? -1 : folderOf(path).length);
  for (const start of starts.sort((a, b) => rank(a) - rank(b))) await visit(start, start, new Set());

  guidance.guidelines = said.map(({ folder, text }) =>
    folder ? { paths: [folder], text: clip(text, maxFolderCharacters, "\n[cut]") } : { text },
  );
  return guidance;
}
