// All that a request's comments and statuses depend on. `publish/` derives them from it.
import type { Review } from "../agent/review/index.js";
import type { ChangedFile } from "../mcp-servers/repo/index.js";
import type { Severity } from "../policies/index.js";
import type { RepositorySettings } from "./config.js";
import type { Anchor, Forge, PullRequest } from "./forges/index.js";
import type { Page } from "./page.js";

export type FileFacts = Pick<ChangedFile, "path" | "oldPath" | "kind" | "modeChanged">;

/** All secrets are masked alike. `secretLines` tells them apart: by fingerprint, a hash of the unmasked lines. */
export type KeptReview = Review & { secretLines?: Record<string, string> };

/** Hashes of the code that a finding rests on. */
export interface Footing {
  hunks: string[];
  /** Of its lines, with a few around them. Version 0.1 kept none. */
  stretches?: string[];
}

/** A review that has ended, with all that must be known of its change to post it later. */
export interface Reviewed {
  id: string;
  review: KeptReview;
  /** The target branch's tip at the time. */
  tip: string;
  files: FileFacts[];
  failOn: Severity;
  /** The files that the target's guidance draws in. */
  linkedFiles?: string[];
  /** Where each rule is explained, by its id. */
  ruleUrls: Record<string, string>;
  /** By fingerprint: where a finding's comment can stand, and what it rests on. */
  places: Record<string, Footing & { anchor?: Anchor }>;
  /** Hashes of all the change's hunks, if they are known. */
  hunks?: string[];
  /** Those stretches of earlier findings that the change no longer has. */
  lostStretches?: string[];
  /** The files in which the change, or any of its commits, adds a secret. */
  secretPaths: string[];
  /** Someone asked for this review, so new claims about code that was read before are welcome. */
  requested?: boolean;
  /** A report that an earlier commit had has not come for this one. */
  lacksReport?: boolean;
}

export const noDrafts = "Drafts are not reviewed.";

/** How far the review of the request, as it is now, has come. */
export type Progress =
  | { kind: "due" }
  /** None is on its way. */
  | { kind: "stopped"; why: string }
  | { kind: "failed"; message: string; willRetry: boolean }
  /** `awaited`: the required reports that CI has yet to upload. */
  | { kind: "reviewed"; reviewed: Reviewed; awaited: string[]; willRetry: boolean };

export interface Reply {
  /** Inert Markdown. */
  text: string;
  /** The command changed what is stored. */
  acted?: boolean;
}

export interface Decision {
  action: "merge" | "wait" | "review-again" | "person";
  /** Plain text. */
  reasons: string[];
}

export interface Facts {
  pull: PullRequest;
  page: Page;
  settings: Pick<RepositorySettings, "mode" | "comments" | "authorMayDismiss" | "pushFixes">;
  progress: Progress;
  /** What commands are still to be told, by their comments' URLs. */
  replies: Record<string, Reply>;
  gate?: Decision;
  /** No service stands behind the comments, so the forge is the only memory. */
  oneShot?: boolean;
  /** How the forge writes things. Neither sends a request. */
  syntax: Pick<Forge, "linkTo" | "suggestionFence">;
}

/** Why no fix can be pushed to a request, if so. */
export function whyNoPush({ settings, pull }: { settings: { pushFixes: boolean }; pull: Pick<PullRequest, "fork"> }) {
  if (!settings.pushFixes) return "Whoever runs me has not allowed me to push fixes here.";
  return pull.fork ? "I cannot push to a fork's branch." : undefined;
}
