import type { Span } from "../../policies/index.js";
import type { SourceFile } from "./source/source-file.js";

export type { Language } from "./languages/index.js";

export type Side = "base" | "head";

export interface Definition extends Span {
  name: string;
  /** With its classes or receiver, joined by dots: `Cart.total`. */
  qualifiedName: string;
  kind: "function" | "type" | "constant" | "variable" | "field";
  /** The declaration without its body, on one line. */
  signature: string;
}

/** A line outside the change that consumes something the change touched. */
export interface Use {
  path: string;
  line: number;
  text: string;
  /** The qualified name of the function that holds the line. */
  within?: string;
}

/** A symbol, constant, literal or config key that the change touched, with where else it appears. */
export interface ChangedUses {
  name: string;
  /** What happened to it, in a few words: `removed`, `signature changed`. */
  change: string;
  /** Where the change touched it. */
  at: Span;
  /** The most telling uses first: other files before this one, used results before dropped ones. */
  uses: Use[];
  /** How many there are in all. */
  total: number;
}

/** Parsed files of one change, each parsed at most once. The side is head unless given. */
export interface Symbols {
  /** Undefined for a missing or huge file, or a language without a grammar. */
  file(path: string, side?: Side): Promise<SourceFile | undefined>;

  /** In source order, nested definitions included. */
  outline(path: string, side?: Side): Promise<Definition[]>;
  /** The innermost named function around a line. */
  enclosingFunction(path: string, line: number, side?: Side): Promise<Definition | undefined>;
}
