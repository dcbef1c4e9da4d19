import type { Span } from "../../../policies/index.js";
import type { Match } from "../../repo/index.js";

/** Tells by its path whether a form applies to a file. */
export type Files = Pick<RegExp, "test">;

/** A name as a file gives it. */
export interface Entry {
  name: string;
  line: number;
  /** What tells it from its namesakes: a column's table, a field's type, a route's method. */
  owner?: string;
  /** The schema or database that a table, or a column's table, is written under. */
  schema?: string;
  /** It also covers all that starts with it: a mounted prefix, or a key whose children are not spelt out. */
  open?: boolean;
  /** The name that takes its place. */
  to?: string;
}

export interface Provider extends Entry {
  path: string;
}

/** One way in which a framework gives names. */
export interface ProviderForm {
  files: Files;
  /** A global pattern whose groups are named as the fields of an entry, or a reader of the whole file. */
  read: RegExp | ((text: string, path: string) => Entry[]);
  /** A global pattern for headers. The nearest one above a name gives its owner. */
  under?: RegExp;
  /** What else the file must hold. */
  when?: RegExp;
  open?: true;
  /** A file can provide a name that it does not spell out: a nested key, or a route that its place gives. */
  implicit?: true;
  /** Something else may give the name once this form is gone. */
  doubtful?: true;
}

/** One way in which a line depends on a name. `NAME` in the pattern marks its place. */
export interface ConsumerForm {
  files: Files;
  line: RegExp;
  when?: RegExp;
  /** A namesake could be written in the same way. */
  doubtful?: true;
}

export type Verdict = "proven" | "doubtful" | "unrelated";

/** A name that the change renames or removes. */
export interface Withdrawn extends Provider {
  contract: Contract;
  /** Where the change does so. */
  at: Span;
  /** Set when a statement of a migration takes it away, so that earlier providers no longer count. */
  retracted?: true;
  doubtful: boolean;
}

/** All that is known when a line is judged. */
export interface Scene {
  gone: Withdrawn;
  use: Match;
  /** The lines of the use's file. */
  lines: string[];
  /** Every line in head that holds the name. */
  mentions: Match[];
  /** Every line in head that holds the name that takes its place. */
  successors: Match[];
  /** What is still provided by the files that may give the name. */
  providers: Provider[];
  /** The head text of the files of `gone` and `providers`. */
  texts: Map<string, string>;
}

export type ContractKind = "route" | "setting" | "column" | "wire-name" | "rename";

/** A kind of name that some files provide and others consume, with no compiler in between. */
export interface Contract {
  kind: ContractKind;
  noun: string;
  providers: ProviderForm[];
  /** Statements that take a name away by being added. */
  retractions?: ProviderForm[];
  /** The part of a file in which those take effect. */
  forward?(text: string, path: string): string;
  /** The files in which they surely do. Any other may be a script that nobody runs on real data. */
  applied?: Files;
  consumers: ConsumerForm[];
  /**
   * Whether a name that goes with no successor is surely gone. A library or a convention may take over a route, but
   * only if the change adds some code.
   */
  removal: "proven" | "unless code is added" | "doubtful";
  /** The words for a name, where that is not just the name. None, when it is too common to trace. */
  spellings?(gone: Withdrawn): string[];
  /** Its judge needs `successors`, which cost a longer search. */
  asksForSuccessor?: true;
  judge(scene: Scene): Verdict;
}

/** A withdrawn name with the lines that still depend on it, proven ones first. */
export interface Break {
  kind: ContractKind;
  noun: string;
  name: string;
  to?: string;
  at: Span;
  consumers: (Match & { proven: boolean })[];
}
