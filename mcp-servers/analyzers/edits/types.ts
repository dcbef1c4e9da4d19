import type { Span } from "../../../policies/index.js";

export interface LineEdit extends Span {
  replacement: string;
}

/** One edit, once repaired. The span is that of its original lines. */
export interface Rewrite extends Span {
  original: string[];
  patched: string[];
}

/** A file before and after all its edits, each of which knows where its new lines stand. */
export interface PatchedFile {
  path: string;
  before: string;
  after: string;
  rewrites: (Rewrite & { now: Span })[];
}

/** Ends a check. Its message is told to the model, so it says what to do differently. */
export class Refusal extends Error {}
