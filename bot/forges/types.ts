import type { DiffLine } from "../../mcp-servers/repo/index.js";
import { lineOn } from "../../mcp-servers/repo/lines.js";
import type { Span } from "../../policies/index.js";

/** All that is particular to one kind of forge. */
export interface ForgeKind {
  open(address: ForgeAddress): Forge;
  isAuthentic(secret: string, headers: Headers, body: Buffer): boolean;
  hintIn(payload: unknown): Hint | undefined;
  /** Whether the bot can sign in as an app, in place of a token. */
  hasApps?: boolean;
  /** How the command line reads a request's URL. */
  link: {
    /** What stands between the repository and the request's number. */
    infix: string;
    /** Whether a repository's name can have more than two parts. */
    nested?: boolean;
    /** The variables that hold the token, and that name the one site to which it may be sent. */
    token: string;
    sites: string[];
    publicSite?: string;
  };
}

/** All that is taken from a webhook. Everything else is read from the forge. */
export interface Hint {
  repository: string;
  /** Absent for an event, such as a push or a check, that may concern any request that waits. */
  number?: number;
  /** The statuses of the requests at this commit may have to be set again. */
  commit?: string;
}

export interface ForgeAddress {
  /** What people open in a browser, without a closing slash. */
  url: string;
  /** `OWNER/*` will do for `ping` and `repositories`. */
  repository: string;
  /** With neither a token nor an app, a public repository can still be read. */
  token?: string;
  app?: { id: number; privateKey: string };
}

export interface PullRequest {
  number: number;
  url: string;
  title: string;
  description: string;
  author: string;
  state: "open" | "closed" | "merged";
  draft: boolean;
  head: string;
  /** The name of its own branch. */
  source: string;
  /** The name of the branch that it would be merged into. */
  target: string;
  /** Once it is merged, the target holds the change, so this earlier commit of the target stands in for its tip. */
  mergedFrom?: string;
  /** Its branch lives in another repository, where people without write access here can push. */
  fork: boolean;
  /** `blocked`: by one of the forge's own rules. `unknown`: the forge is still working it out. */
  mergeable: "yes" | "conflict" | "blocked" | "unknown";
}

export interface ListedRequest {
  number: number;
  head: string;
  target: string;
  updatedAt: number;
  reviewers: string[];
}

export interface Comment {
  id: number;
  /** Unique on the forge, which `id` is not. */
  url: string;
  author: string;
  body: string;
  /** The forge says that a program wrote it. */
  byBot: boolean;
  /** The forge shows it away from the rest of its thread. */
  apart?: boolean;
}

export interface Thread {
  /**
   * What the forge needs to add to it. Absent for a lone comment that cannot have replies. Threads that share one
   * cannot be told apart by where a reply lands.
   */
  handle?: string;
  comments: Comment[];
}

/** Consecutive lines of one hunk, on one side of the diff. */
export interface Anchor {
  path: string;
  oldPath: string;
  side: "head" | "base";
  first: DiffLine;
  last: DiffLine;
}

export const lineOf = ({ side }: Anchor, line: DiffLine): number => lineOn(line, side);

export interface InlineComment {
  anchor: Anchor;
  body: string;
}

export const statusName = "proofmark";
export const isOurStatus = (name: string): boolean => name.split("/")[0] === statusName;

/** A commit, as one request has or had it. */
export interface StatusPlace {
  commit: string;
  number: number;
}

/** The worst last. */
export const statusStates = ["success", "pending", "error", "failure"] as const;

export interface Status {
  state: (typeof statusStates)[number];
  description: string;
  url?: string;
  /** It must hold up no merge, even on a forge where any status can. */
  advisory?: boolean;
}

export const mergeMethods = ["merge", "squash"] as const;

export interface Check {
  name: string;
  succeeded: boolean;
}

/** `unknown`: the forge will not tell the bot's user. */
export type Access = "unknown" | "read" | "write" | "maintain";

export const canWrite = (access: Access): boolean => access === "write" || access === "maintain";

/** Where git finds a request. `credentials` is `USER:PASSWORD`. */
export interface Remote {
  url: string;
  headRef: string;
  credentials?: string;
}

/** One repository on a forge. No request is ever repeated here, since a write that failed may have been stored. */
export interface Forge {
  /** Throws unless the forge answers and takes the token. */
  ping(): Promise<void>;
  /** The names of the repositories that the bot's user belongs to, less the archived ones. */
  repositories(): Promise<string[]>;
  login(): Promise<string>;
  access(user: string): Promise<Access>;
  /** Whether the forge limits who may push to it. */
  isProtected(branch: string): Promise<boolean>;
  remote(number: number): Promise<Remote>;
  listOpen(): Promise<ListedRequest[]>;
  pull(number: number): Promise<PullRequest>;
  /** Every comment, oldest first within its thread. */
  threads(pull: PullRequest): Promise<Thread[]>;
  /** Who began each unresolved thread, and who asks for changes. */
  objectors(pull: PullRequest): Promise<string[]>;
  checks(pull: PullRequest): Promise<Check[]>;
  /** Ours, by name. Undefined while the forge has no safe place for one. */
  statuses(at: StatusPlace): Promise<Map<string, Status> | undefined>;
  /** Whether a branch's rules can require a status by its name. */
  readonly requiresByName: boolean;

  /** Whether `postReview` takes more than one comment. */
  readonly batches: boolean;
  postReview(pull: PullRequest, comments: InlineComment[]): Promise<void>;
  comment(pull: PullRequest, body: string, thread?: Thread): Promise<void>;
  edit(pull: PullRequest, thread: Thread, comment: Comment, body: string): Promise<void>;
  setStatus(at: StatusPlace, name: string, status: Status): Promise<void>;
  /** Merges `pull.head` or nothing, and keeps the source branch. */
  merge(pull: PullRequest, method: (typeof mergeMethods)[number]): Promise<void>;

  linkTo(commit: string, span: Span): string;
  /** The info string of a fence that replaces the anchored lines in one click, where the forge has one. */
  suggestionFence(anchor: Anchor, replacement: string): string | undefined;
}
