import type { Span } from "../../policies/index.js";

export const kinds = [
  "contract",
  "contract-twin",
  "reference",
  "reference-twin",
  "wiring",
  "wiring-twin",
  "omission",
  "omission-twin",
  "local",
  "local-twin",
  "meaning",
  "meaning-twin",
  "replay",
] as const;
export type Kind = (typeof kinds)[number];

/** Of each kind from each repository. */
export const defaultCount = 10;

export const isHarmless = (kind: Kind): boolean => kind === "replay" || kind.endsWith("-twin");

/** Such cases ship with Proofmark, and come from no repository. */
export const isBundled = (kind: Kind): boolean => kind.startsWith("meaning");

/** A change whose right review is known. */
export interface BreakageCase {
  id: string;
  kind: Kind;
  variant: string;
  /** The repository's name. */
  source: string;
  language: string;
  /** Who gave the answer: a compiler, or a word on how the case was made. */
  oracle: string;
  /** Without `repo`, the base is `baseFiles`. Without `head`, the change is `files` alone. */
  repo?: string;
  base?: string;
  head?: string;
  baseFiles?: Record<string, string>;
  /** Texts that replace those of the head, or else of the base. Null takes a file away. */
  files: Record<string, string | null>;
  title?: string;
  /** Where the change was made. */
  sites: Span[];
  /** Lines of unchanged files that the change breaks. */
  broken: Span[];
  /** A comment on the first site: true of a faulty case, false of its twin. */
  claim?: string;
}

export interface Generating {
  count: number;
  seed: number;
  log(line: string): void;
}
