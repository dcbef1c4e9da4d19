import type { Message, Model, Reply } from "../../agent/model/index.js";
import type { Review, ReviewEvent } from "../../agent/review/index.js";
import type { Change } from "../../mcp-servers/repo/index.js";
import type { Category, Finding, Severity, Span } from "../../policies/index.js";
import type { Store } from "../../util/index.js";

/** A review comment, in the one form that every system's output and every reference takes. */
export interface Comment {
  /** Absent when the comment names no lines. Such a comment matches nothing. */
  at?: Span;
  text: string;
  category?: Category;
  scope?: Finding["scope"];
  severity?: Severity;
  /** Other lines that it points to. */
  cites?: Span[];
  ruleId?: string;
  /** A claim of a model that failed its first-use check. */
  unconfirmed?: boolean;
}

export interface Outcome {
  comments: Comment[];
  /** Why the review is incomplete. Empty when it is complete. */
  failures: string[];
  review?: Review;
  /** What the filter made of the claims that it was given. */
  claims?: (Span & { text: string; confidence: number; group: string })[];
}

export interface Attempt {
  id: string;
  change: Change;
  model?: Model;
  /** How the model did in its first-use check. */
  check?: Review["provenance"]["modelCheck"];
  /** Holds the result of that check and nothing else. */
  store: Store;
  onEvent(event: ReviewEvent): void;
}

/** A contestant. */
export interface System {
  label: string;
  /** Its comments were made elsewhere, at a cost that we do not know. */
  imported?: boolean;
  /** The operator's files of rule texts, if it reads them. */
  ruleTexts?: string[];
  review(attempt: Attempt): Promise<Outcome>;
}

export interface Result extends Outcome {
  id: string;
  /** `unbuilt`: the change could not be rebuilt, so no system saw it. */
  status: "complete" | "incomplete" | "unbuilt";
  /** Absent when the comments were imported or a response cache answered, since the time then says nothing. */
  seconds?: number;
}

/** One request to a model, with its reply. */
export interface Exchange {
  key: string;
  messages: Message[];
  reply: Reply;
  milliseconds: number;
}

export interface RunSettings {
  suite: "aacr" | "history" | "breakage" | "filter" | "regressions" | "hunks";
  system: string;
  model?: string;
  /** The model was spared its first-use check. Older folders do not say. */
  trusted?: boolean;
  /** Of what the operator's files of rule texts hold, where the run reads them. Older folders do not say. */
  ruleTextsHash?: string;
}

export interface Run<Case> extends RunSettings {
  folder: string;
  cases: Case[];
  results: Map<string, Result>;
}

/** Takes every `count`th case, starting with the `index`th (counted from 1). */
export interface Shard {
  index: number;
  count: number;
}

export interface WorkOptions {
  shard?: Shard;
  concurrency?: number;
  log(line: string): void;
}

export interface FolderOptions extends WorkOptions {
  folder: string;
}
