import type { SgNode } from "@ast-grep/napi";
import type { Declaration, Resolver, SourceFile } from "../../symbols/index.js";

export type Kind = "number" | "string" | "boolean" | "list" | "map" | "function" | "object" | "none" | "date" | "set";

/** A function that a script at the end of its module can call. */
export interface Callable {
  /** The same on both sides. */
  symbol: string;
  /** What a script calls: the function, the member of a receiver, or the class. */
  name: string;
  form: "function" | "method" | "getter" | "constructor";
  declaration: Declaration;
  /** The class of a method. */
  owner?: Declaration;
  /** It has no name in the module, so a copy of it is given one. */
  lifted?: boolean;
  /** Lifted out of another function, whose variables become stand-ins. */
  nested?: boolean;
}

/** What a command needs of the host. */
export interface Installation {
  programs: string[];
  mounts: string[];
  env: Record<string, string>;
  /** Makes the packages visible from a copy of the project. */
  link?(folder: string): void;
}

export interface Project {
  /** Installed folders with one of these names, beside some files or above them. Nearest first. */
  installed(names: string[], paths: string[]): { folder: string; real: string }[];
  /** The operator's. */
  mounts: string[];
  /** Set if the code is the user's own checkout, whose packages and caches may lie there. */
  home?: string;
}

export interface TestResult {
  /** A file's own name, if it failed as a whole. */
  name: string;
  /** Absent if it passed. */
  failure?: string;
}

interface TestRunner {
  /** Finds a test in a file's text. */
  declared: RegExp;
  /** A shell command for one test file, `$1`, or for its tests that hold one of some names. Undefined if none can run. */
  command(test: { path: string; text: string; names: string[] }, project: Project): string | undefined;
  /** Skipped tests are left out. */
  results(output: string, path: string): TestResult[];
  /** Whether a test file that does not name a changed file can still reach it. */
  sharesPackage?(test: string, source: string): boolean;
}

/** All that is particular to running one language's functions. */
export interface Calling {
  /** Starts the harness. Its file is added. */
  command: string[];
  harness: URL;
  comment: string;
  callablesOf(file: SourceFile): Callable[];
  /** The project's files that a file needs in order to load, by the name that it asks for. */
  needs(path: string, text: string, resolver: Resolver): Promise<Map<string, string>>;
  /** A file as the harness takes it. `watched` is set where it must tell which lines ran. */
  prepare(path: string, text: string, watched?: { file: SourceFile; exposed: Callable[] }): Promise<string>;
  /** Statements, or an expression, as the harness takes them. */
  plain(source: string): Promise<string>;
  /** Kinds of syntax node. */
  nodes: Record<"calls" | "members" | "subscripts" | "strings" | "numbers" | "collections", string[]>;
  /** Whether a statement does nothing when it runs. */
  isInert(statement: SgNode): boolean;
  /** Whether a script in this file finds a name that nothing there defines. */
  isGlobal(name: string, file: SourceFile): boolean;
  /** Source text for an error of each kind that some code catches. */
  errorsCaughtIn(code: string): string[];
  /** A function that gives an expression, whatever it is given. */
  lambda(expression: string): string;
  /** What the text around a value, which stands as `§`, says of its kind. */
  clues: [RegExp, Kind][];
  /** Names of types. */
  types: [RegExp, Kind][];
  /** Source text for values. The `odd` ones are fit for their kind, but rare. */
  values: Record<"none" | "boolean" | "function" | "date", string[]>;
  odd: Partial<Record<Kind, string[]>>;
  setOf(list: string): string;
  /** Whether a literal map can be read as an object. */
  mapsAreObjects: boolean;
  /** The argument that skips a parameter, where arguments cannot be named. */
  skipped?: string;
  spread: string;
  construct(type: string): string;
}

export interface RunLanguage {
  name: string;
  /** The paths of its files that can run. */
  files: RegExp;
  /** Undefined if the language is not installed. */
  install(paths: string[], project: Project): Promise<Installation | undefined>;
  tests: TestRunner;
  calling?: Calling;
}
