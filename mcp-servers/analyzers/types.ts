import { z } from "zod";
import type { Finding, OperatorConfig, Policy, Rule, Severity, Span } from "../../policies/index.js";
import type { Change } from "../repo/index.js";
import type { Symbols } from "../symbols/index.js";
import type { Draft } from "./build-finding.js";

export interface AnalyzerOptions {
  /** Build the change and collect compiler diagnostics. */
  build?: boolean;
  /** Reports of outside analyzers on head; the format is recognised from the text. */
  reports?: { name: string; text: string }[];
  operator: OperatorConfig;
}

export interface CheckContext extends AnalyzerOptions {
  change: Change;
  policy: Policy;
  symbols: Symbols;
  signal?: AbortSignal;
}

/** One match of a rule. `ground` turns it into a finding: quotes, enclosing function and fingerprint are added there. */
export interface Hit
  extends Span,
    Pick<Draft, "commit" | "evidence" | "scope" | "edits" | "checked" | "tool" | "helpUrl"> {
  rule: Rule;
  /** Says what is wrong here, by name. The rule's title when absent. */
  title?: string;
  /** These replace the rule's rationale, remedy, severity and certainty. */
  why?: string;
  fix?: string;
  severity?: Severity;
  certainty?: Rule["certainty"];
  /** A replacement for the line range, where code alone can be sure of one. */
  suggestion?: string;
  /** Those with the same title in one function, or all of the rule in one file, are one finding. */
  oncePer?: "function" | "file";
  /** `rule` when absent. */
  source?: Unchecked["source"];
}

/** Gravest first. The verdict on several projects is the first of these that any has. */
export const buildStatuses = ["code-error", "environment-error", "skipped", "passed"] as const;
const buildSchema = z.object({ status: z.enum(buildStatuses), detail: z.string().optional() });
export type BuildResult = z.output<typeof buildSchema>;

/** Files that a check passed over without failing. That it reports nothing there proves nothing. */
const uncheckedSchema = z.object({
  paths: z.array(z.string()),
  source: z.enum(["rule", "analyzer"]),
  /** Set when only this rule did not run. */
  ruleId: z.string().optional(),
  /** Set when only this outside tool did not run. */
  tool: z.string().optional(),
});
export type Unchecked = z.output<typeof uncheckedSchema>;

/** What is said of the checks themselves, beside what they found. */
export const accountSchema = z.object({
  /** Work that should have been done and was not, such as a failed analyzer run. Each makes the review incomplete. */
  failures: z.array(z.string()),
  /** Things the reader should know that leave the review complete, such as a step skipped for want of a sandbox. */
  notes: z.array(z.string()),
  unchecked: z.array(uncheckedSchema).optional(),
  build: buildSchema.optional(),
});
type Account = z.output<typeof accountSchema>;

export interface CheckResult extends Partial<Account> {
  /** Only what the change introduced. */
  hits: Hit[];
  /** An outside tool's findings that the change did not introduce. */
  preExisting?: Hit[];
}

export interface Check {
  name: string;
  /** The rules that it can report and knows before it runs. */
  rules(policy: Policy): Rule[];
  run(context: CheckContext): Promise<CheckResult>;
}

/** What programs can say about a change: the structured result of the `findings` tool. */
export interface Grounding extends Account {
  findings: Finding[];
  /** Suspicions for the model to confirm. */
  leads: Finding[];
  preExisting: Finding[];
}
