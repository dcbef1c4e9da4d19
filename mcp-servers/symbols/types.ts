import { z } from "zod";
import type { Side } from "../repo/index.js";
import { spanSchema } from "../tool.js";
import type { SourceFile } from "./source/source-file.js";

export type { Language } from "./languages/index.js";

export type { Side };

export const definitionSchema = spanSchema.extend({
  name: z.string(),
  /** With its classes or receiver, joined by dots: `Cart.total`. */
  qualifiedName: z.string(),
  kind: z.enum(["function", "type", "constant", "variable", "field"]),
  /** The declaration without its body, on one line. */
  signature: z.string(),
});
export type Definition = z.output<typeof definitionSchema>;

/** A line outside the change that consumes something the change touched. `within` names the function that holds it. */
const useSchema = z.object({ path: z.string(), line: z.int(), text: z.string(), within: z.string().optional() });
export type Use = z.output<typeof useSchema>;

/** A symbol, constant, literal or config key that the change touched, with where else it appears. */
export const changedUsesSchema = z.object({
  name: z.string(),
  /** What happened to it, in a few words: `removed`, `signature changed`. */
  change: z.string(),
  /** Where the change touched it. */
  at: spanSchema,
  /** The most telling uses first: other files before this one, used results before dropped ones. */
  uses: z.array(useSchema),
  /** How many there are in all. */
  total: z.int(),
});
export type ChangedUses = z.output<typeof changedUsesSchema>;

/** Parsed files of one change, each parsed at most once. The side is head unless given. */
export interface Symbols {
  /** Undefined for a missing or huge file, or a language without a grammar. */
  file(path: string, side?: Side): Promise<SourceFile | undefined>;

  /** In source order, nested definitions included. */
  outline(path: string, side?: Side): Promise<Definition[]>;
  /** The innermost named function around a line. */
  enclosingFunction(path: string, line: number, side?: Side): Promise<Definition | undefined>;
}
