import type { BuildResult, Unchecked } from "../../mcp-servers/analyzers/index.js";
import type { Scope } from "../../mcp-servers/repo/index.js";
import type { Difference } from "../../mcp-servers/run/types.js";
import type { Category, Finding, Policy, Severity } from "../../policies/index.js";
import type { Store } from "../../util/index.js";
import type { MeterEvent, Usage } from "../conversation/index.js";
import type { Model } from "../model/index.js";
import type { Tools } from "../tools/index.js";

export interface FileCoverage {
  path: string;
  status: "reviewed" | "skipped" | "unreviewed";
  /** Who read a reviewed file. `repeat`: the model read the same edit in another file. */
  readBy?: "model" | "programs" | "repeat";
  reason?: string;
}

export type { Usage };

export const reviewStatuses = ["complete", "incomplete", "unconfirmed"] as const;
export const verdicts = ["approve", "needs-human"] as const;

export const intentAnswers = ["yes", "no", "unclear"] as const;

export interface Review {
  /** `unconfirmed`: all was read, by a model that failed its first-use check. */
  status: (typeof reviewStatuses)[number];
  verdict: (typeof verdicts)[number];
  summary: string;
  /** What was reviewed, and what was left out. */
  scope?: Scope;
  /** What the change does, in the model's words. */
  walkthrough: { paths: string[]; text: string }[];
  /** Calls whose outcome the change alters. Each is a fact, and need not be a fault. */
  behaviour: Pick<Difference, "path" | "symbol" | "call" | "before" | "after">[];
  /** Whether the change does what its description claims. Absent when no trusted model read it. */
  intent?: { matches: (typeof intentAnswers)[number]; note: string };
  findings: Finding[];
  /** Claims of a model that failed its check, or that the review ended before it could check. */
  unconfirmed: Finding[];
  /** Suspicions of rules that no trusted model weighed. */
  leads: Finding[];
  /** Waived by a deviation or dismissed, kept for audit. */
  suppressed: Finding[];
  /** An outside analyzer's findings that the change did not introduce. */
  preExisting: Finding[];
  /** What the change touches that other files use. */
  affects: { name: string; paths: string[] }[];
  coverage: { files: FileCoverage[] };
  /** Why the review is incomplete, one line each. */
  failures: string[];
  /** What else a reader should know, such as missing context. */
  notes: string[];
  build?: BuildResult;
  /** The programs' own runs of the changed code left nothing out. */
  ranInFull?: true;
  /** The functions that were run and the tests that passed, as a proof's `runs` names them. */
  ran?: string[];
  /** The functions of which the model's own calls were not all made. It holds back only the model's claims. */
  cutShort?: string[];
  /** The files that a check passed over with only a note. */
  unchecked?: Unchecked[];
  usage: Usage;
  provenance: {
    base: string;
    head: string;
    model?: string;
    version: string;
    /** `ModelInfo.id`. */
    modelId?: string;
    /** `assumed` under `--trust-model`, which the merge gate does not accept. */
    modelCheck?: "passed" | "failed" | "assumed";
    /** Of the model and of the settings that shaped its answers. */
    readerHash?: string;
    promptsHash: string;
    policyHash: string;
  };
}

export type ReviewEvent =
  | { type: "phase"; phase: "ground" | "run" | "check-model" | "inspect" | "fix" }
  /** `done` and `total` are weighted by size, so that they give the time left. */
  | { type: "progress"; done: number; total: number; paths: string[] }
  | { type: "finding"; finding: Finding; confirmed: boolean }
  /** A claim that code found to be an echo, a mere description, or about other lines. */
  | { type: "dropped"; claim: Pick<Finding, "path" | "fromLine" | "title" | "why" | "severity">; reason: string }
  | MeterEvent;

export interface Dismissal {
  fingerprint: string;
  /** Those of the dismissed finding. A model's finding is covered only in that category, at that severity or below (`high` if none is given). */
  category?: Category;
  severity?: Severity;
  reason: string;
  by: string;
}

export interface ReviewOptions {
  /** Without one, only the deterministic part runs. */
  model?: Model;
  /** Skip the first-use check. */
  trustModel?: boolean;
  tools: Tools;
  policy: Policy;
  store?: Store;
  dismissals?: Dismissal[];
  /** An abort ends the review early: it still resolves, with what was found, as `incomplete`. */
  signal?: AbortSignal;
  onEvent?: (event: ReviewEvent) => void;
  /** For ablations. Everything is on unless set. */
  stages?: { context?: ContextLevel } & Partial<Record<Stage, boolean>>;
}

/** What an ablation can switch off. */
export const stageNames = ["filter", "analyzers", "fixes"] as const;
export type Stage = (typeof stageNames)[number];

/** How far a review may look. */
export const contextLevels = ["diff", "file", "tools"] as const;
export type ContextLevel = (typeof contextLevels)[number];

export const defaultContext: ContextLevel = "tools";
