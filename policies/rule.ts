import { distance } from "fastest-levenshtein";
import { isGlob, matchesGlob, withoutOuterSlashes } from "../util/glob.js";
import type { Config } from "./config.js";
import type { Category, Severity } from "./finding.js";

export const certainties = ["certain", "lead"] as const;

export interface Advice {
  /** Calls that may go with no other in their place. */
  drops?: string[];
  /** The flagged code may just be deleted. */
  deletes?: boolean;
  /** A change to comments or spacing alone can be the fix. */
  comments?: boolean;
}

/** What the registry knows about a rule, whichever check or outside tool reports it. */
export interface Rule {
  id: string;
  title: string;
  category: Category;
  severity: Severity;
  /** A `certain` match is reported as it stands; a `lead` only once a model confirms it. */
  certainty: (typeof certainties)[number];
  rationale: string;
  remedy: string;
  /** What a patch that follows the remedy may do, and others may not. When absent, the remedy's words decide. */
  advice?: Advice;
  cwe?: number;
}

/** Whether any of these ids or globs names the rule, in any letter case. */
export const namesRule = (globs: string[], id: string): boolean =>
  matchesGlob(
    id.toLowerCase(),
    globs.map((glob) => glob.toLowerCase()),
  );

/** What the config says about a rule. Its own id wins over any glob, and a longer glob over a shorter one. */
export function ruleSetting(id: string, config: Config): Severity | "off" | undefined {
  const lower = id.toLowerCase();
  const entries = Object.entries(config.rules).sort(([a], [b]) => b.length - a.length);
  const entry = entries.find(([key]) => key.toLowerCase() === lower) ?? entries.find(([key]) => namesRule([key], id));
  return entry?.[1];
}

const start = (key: string) => withoutOuterSlashes(key.toLowerCase()).replace(/[*?[{(!@+\\].*/g, "");
export const mayOverlap = (a: string, b: string) => start(a).startsWith(start(b)) || start(b).startsWith(start(a));

/** Whether `ruleSetting` could prefer the entry `key` to the entry `over`, for any rule. */
export const mayWin = (key: string, over: string) =>
  isGlob(key) || isGlob(over)
    ? mayOverlap(key, over) && (!isGlob(key) || key.length >= over.length)
    : namesRule([over], start(key)) || (key.length >= over.length && namesRule([key], over));

/** Whether an id in a settings file is this one but for a slip in the letters, or a prefix such as `java/`. */
export function resemblesRuleId(written: string, id: string): boolean {
  const [shorter = "", longer = ""] = [written.toLowerCase(), id.toLowerCase()].sort((a, b) => a.length - b.length);
  if (shorter === longer || longer.endsWith(`/${shorter}`) || longer.endsWith(`.${shorter}`)) return true;
  // Numbered rules differ by one character from their neighbours.
  const digits = (text: string) => text.replace(/\D/g, "");
  return id.length > 8 && distance(shorter, longer) <= 2 && digits(shorter) === digits(longer);
}
