import type { PastFile } from "./history.js";
import type { sides } from "./lines.js";

export interface Query {
  /** A line matches when any one of these does. All are searched in one pass. */
  patterns: string[];
  /** Patterns are literal text unless this is set. */
  regex?: boolean;
  wholeWord?: boolean;
  ignoreCase?: boolean;
  /** Globs that limit the files searched. */
  paths?: string[];
  /** Exact paths to search, in this order. By default all files are, in order of path. */
  files?: string[];
  /** Stop after this many matches. */
  limit?: number;
}

export interface Match {
  path: string;
  line: number;
  text: string;
}

/**
 * One version of the repository: a commit, the index, the working tree, or what a bare diff shows.
 * It holds no ignored file and no `.git`, and follows no link. Text comes out with secrets masked.
 */
export interface Snapshot {
  /** A commit hash, or a word such as `index` or `working-tree`. */
  readonly id: string;
  list(): Promise<string[]>;
  /** The text, without a BOM and with LF line ends. Undefined for a missing or binary file, a link or a submodule. */
  read(path: string): Promise<string | undefined>;
  /** Where a symbolic link points, as written. Undefined for anything else. */
  linkTarget(path: string): Promise<string | undefined>;
  search(query: Query): Promise<Match[]>;
  /** This version with some files replaced, or deleted (null). */
  withFiles(files: Map<string, string | null>): Snapshot;
  /** Writes the real bytes of all files, or of the given ones, under a scratch folder. Only for the sandbox. */
  writeTo(folder: string, paths?: string[]): Promise<void>;
}

export interface DiffLine {
  kind: "+" | "-" | " ";
  text: string;
  /** For an added line, the base line that follows it. */
  oldLine: number;
  /** For a removed line, the head line that follows it. */
  newLine: number;
}

/** With three lines of context, as forges show it. */
export interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: DiffLine[];
}

/** Those that matter most come first. */
export const fileRoles = ["source", "test", "docs", "generated", "vendored", "lock"] as const;
export type FileRole = (typeof fileRoles)[number];

export interface ChangedFile {
  /** The path in head; for a deleted file, in base. */
  path: string;
  /** The path in base. It differs from `path` only after a rename. */
  oldPath: string;
  status: "added" | "modified" | "deleted" | "renamed";
  kind: "text" | "binary" | "symlink" | "submodule";
  role: FileRole;
  modeChanged: boolean;
  hunks: Hunk[];
  /** Secrets that were masked on added lines. One is new if no changed file held its value before. */
  secrets: { line: number; kind: string; isNew?: boolean }[];
  /** Why the content could not be had, such as its size. Such a file has no hunks and ends as unreviewed. */
  unreadable?: string;
}

/** What a change covers, in words for the top of a report. */
export interface Scope {
  text: string;
  leftOut: string[];
}

export interface Change {
  scope?: Scope;
  title: string;
  description: string;
  /** Whether those two come from commit messages, and were not given by a person or a forge. */
  fromCommits?: boolean;
  base: Snapshot;
  head: Snapshot;
  /** Where config, deviations and rules are read: the tip of the base branch for a range. */
  policyFiles: Snapshot;
  files: ChangedFile[];
  /** Whether head has edits that `files` leaves out, as only some paths were asked for. */
  narrowed?: boolean;
  /** The top of the working tree, when there is one. */
  root?: string;
  /** Whether head is what the user has checked out, with or without uncommitted work. */
  isCheckedOut?: boolean;
  /** The secrets that the change's commits added, and that it no longer holds. */
  removedSecrets?(): Promise<PastFile[]>;
  /** Set for a diff without its repository: the snapshots hold only its lines, and the lines between are empty. */
  partial: boolean;
  /** Ends helper processes. */
  close(): Promise<void>;
}

/** What to review. With nothing but `repo`: the branch against its default, with the uncommitted work on top. */
export interface ChangeSource {
  /** A folder inside a repository, or a bare repository. With `diff`, it need not be a repository. */
  repo?: string;
  base?: string;
  head?: string;
  /** One commit, against its first parent. */
  commit?: string;
  staged?: boolean;
  /** The working tree alone, or with `base`, on top of the commits since then. */
  uncommitted?: boolean;
  /** Files, folders or globs to which the change is narrowed, from `repo`. */
  paths?: string[];
  /** The text of a diff, applied to the repository already or not yet. */
  diff?: string;
  /** These replace what the commit messages say. */
  title?: string;
  description?: string;
}

export type Side = (typeof sides)[number];
