import { distance } from "fastest-levenshtein";
import { matchesGlob } from "../util/glob.js";
import type { Category, Severity } from "./finding.js";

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
  certainty: "certain" | "lead";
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

/** Whether an id in a settings file is this one but for a slip in the letters, or a prefix such as `java/`. */
export function resemblesRuleId(written: string, id: string): boolean {
  const [shorter = "", longer = ""] = [written.toLowerCase(), id.toLowerCase()].sort((a, b) => a.length - b.length);
  if (shorter === longer || longer.endsWith(`/${shorter}`) || longer.endsWith(`.${shorter}`)) return true;
  // Numbered rules differ by one character from their neighbours.
  const digits = (text: string) => text.replace(/\D/g, "");
  return id.length > 8 && distance(shorter, longer) <= 2 && digits(shorter) === digits(longer);
}
