import type { Category, Severity } from "./finding.js";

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
  cwe?: number;
}
