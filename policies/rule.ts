import { distance } from "fastest-levenshtein";
import { z } from "zod";
import { isGlob, matchesGlob, withoutOuterSlashes } from "../util/glob.js";
import { type Config, oneOrMore, textSetting } from "./config.js";
import { categories, type Severity, severities } from "./finding.js";

export const certainties = ["certain", "lead"] as const;

export const adviceSchema = z
  .strictObject({
    /** Calls that may go with no other in their place. */
    drops: oneOrMore(textSetting),
    /** The flagged code may just be deleted. */
    deletes: z.boolean(),
    /** A change to comments or spacing alone can be the fix. */
    comments: z.boolean(),
  })
  .partial();
export type Advice = z.output<typeof adviceSchema>;

/** What the registry knows about a rule, whichever check or outside tool reports it. */
export const registryEntrySchema = z.object({
  id: z.string(),
  title: z.string(),
  category: z.enum(categories),
  severity: z.enum(severities),
  /** A `certain` match is reported as it stands; a `lead` only once a model confirms it. */
  certainty: z.enum(certainties),
  rationale: z.string(),
  remedy: z.string(),
  cwe: z.int().optional(),
});

export interface Rule extends z.output<typeof registryEntrySchema> {
  /** What a patch that follows the remedy may do, and others may not. When absent, the remedy's words decide. */
  advice?: Advice;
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
