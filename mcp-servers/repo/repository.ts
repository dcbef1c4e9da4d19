import { resolve } from "node:path";
import { escapeRegex, InputError, isBelow, isFolder, once } from "../../util/index.js";
import { causeOf, fieldsOf, type GitOptions, git, runGit } from "./git.js";
import { limits } from "./limits.js";
import { anyOf } from "./matcher.js";
import { ObjectReader } from "./objects.js";
import { attributesFile } from "./roles.js";
import { decode, printable } from "./text.js";
import { type Entry, emptyTree, isSafePath, type Tree } from "./tree.js";
import type { Query } from "./types.js";

/** A partial clone must not fetch behind the user's back. The second setting covers git before 2.39.4. */
const offline = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };

export function requireFolder(folder: string): void {
  if (!isFolder(folder)) throw new InputError(`${printable(folder)} is not a folder`);
}

/** Undefined when the folder is in no repository. */
export async function findRepository(folder: string): Promise<Repository | undefined> {
  const name = printable(folder);
  requireFolder(folder);
  const questions = ["--absolute-git-dir", "--show-object-format", "--is-shallow-repository", "--show-prefix"];
  // The last question fails where there is no working tree, after the others are answered.
  const { stdout, stderr } = await runGit(["rev-parse", ...questions, "--show-toplevel"], { cwd: folder });
  const [gitDir, hash = "sha1", shallow, prefix = "", root] = stdout.split("\n");
  if (gitDir) return new Repository({ gitDir, hash, shallow: shallow === "true", prefix, root: root || undefined });
  if (/not a git repository/i.test(stderr)) return undefined;
  const advice = /git config --global .*/.exec(stderr)?.[0];
  throw new InputError(`git cannot open ${name}: ${causeOf(stderr)}${advice ? `; to trust it, run: ${advice}` : ""}`);
}

export async function openRepository(folder: string): Promise<Repository> {
  const repository = await findRepository(folder);
  if (repository) return repository;
  throw new InputError(`${printable(resolve(folder))} is not in a git repository; name one with --repo, or use --diff`);
}

interface Layout {
  gitDir: string;
  /** Absent in a bare repository. */
  root?: string;
  /** The folder that the user named, from the root: empty, or ending in a slash. */
  prefix: string;
  hash: string;
  shallow: boolean;
}

/** Read-only access to one repository. */
export class Repository {
  readonly options: GitOptions;
  readonly #objects: ObjectReader;

  constructor(readonly layout: Layout) {
    const cwd = layout.root ?? layout.gitDir;
    // During `git commit -a`, a hook finds what is being committed in a temporary index.
    const index = resolve(cwd, process.env.GIT_INDEX_FILE ?? "");
    const ownIndex = isBelow(index, resolve(layout.gitDir)) ? index : undefined;
    this.options = { cwd, env: { ...offline, GIT_INDEX_FILE: ownIndex } };
    this.#objects = new ObjectReader(this.options);
  }

  close = (): Promise<void> => this.#objects.close();

  /** Output of a command that fails only when the repository is damaged or incomplete. */
  async git(...args: string[]): Promise<string> {
    return git(args, this.options).catch((error: Error) => {
      const lacksObjects = /promisor|unable to read|bad (tree|object)/.test(error.message);
      const advice = lacksObjects ? "; fetch what this clone lacks: git fetch --refetch --no-filter" : "";
      throw new InputError(error.message + advice);
    });
  }

  async commitOf(revision: string): Promise<string | undefined> {
    // Two steps, since a suffix would become part of a name such as `:/text`.
    const object = await this.#objects.read(revision, 0);
    return object && (await this.#objects.read(`${object.id}^{commit}`, 0))?.id;
  }

  /** The top `.gitattributes` of a commit. */
  async attributes(commit: string | undefined): Promise<string> {
    const object = commit && (await this.#objects.read(`${commit}:${attributesFile}`, limits.fileBytes));
    return object ? decode(object.bytes) : "";
  }

  entry(mode: string, id: string): Entry {
    const load = async (maxBytes: number) =>
      (await this.#objects.read(id, maxBytes)) ?? `its content is not in this clone; run: git fetch origin ${id}`;
    return { mode, id, load };
  }

  /** Before the first commit there is none, and the tree is empty. */
  tree(commit: string | undefined): Tree {
    if (!commit) return emptyTree;
    this.#objects.commits.add(commit);
    return {
      entries: once(async () => {
        const entries = new Map<string, Entry>();
        for (const row of fieldsOf(await this.git("ls-tree", "-r", "-z", "--full-tree", commit))) {
          const tab = row.indexOf("\t");
          const path = row.slice(tab + 1);
          if (isSafePath(path)) entries.set(path, this.entry(row.slice(0, 6), row.slice(row.indexOf(" ", 7) + 1, tab)));
        }
        return entries;
      }),
      candidates: (query) => this.#grep(commit, query),
    };
  }

  /** When git cannot tell (a missing blob, no PCRE, a slow pattern), every file is a candidate. */
  async #grep(commit: string, { patterns, regex, ignoreCase, wholeWord }: Query): Promise<string[] | undefined> {
    // Git sees raw bytes, so its idea of letters and of line ends is not ours.
    if ((regex || ignoreCase) && patterns.some((pattern) => /[^ -~]/.test(pattern))) return undefined;
    // Git tries literal patterns one by one, which takes seconds for hundreds of them. One alternation does not.
    const asOne = !regex && patterns.length > 1 ? [anyOf(patterns.map(escapeRegex), wholeWord)] : undefined;
    const flags = ignoreCase ? ["-i"] : [];
    if (regex) return this.#filesMatching(commit, ["-P", ...flags], patterns.map(forRawLines));
    const found = asOne && (await this.#filesMatching(commit, ["-P", ...flags], asOne));
    return found ?? this.#filesMatching(commit, ["-F", ...flags, ...(wholeWord ? ["-w"] : [])], patterns);
  }

  async #filesMatching(commit: string, flags: string[], patterns: string[]): Promise<string[] | undefined> {
    const input = patterns.join("\n");
    // `--text`, or an attribute could hide a file from the search.
    const args = ["grep", "-l", "-z", "--text", "--no-textconv", ...flags, "-f", "-", commit, "--"];
    const signal = AbortSignal.timeout(limits.grepSeconds * 1000);
    const env = { ...this.options.env, LC_ALL: "C" };
    const result = await runGit(args, { ...this.options, env, input, signal }).catch(() => undefined);
    if (result?.code !== 0 && result?.code !== 1) return undefined;
    return fieldsOf(result.stdout).map((name) => name.slice(commit.length + 1));
  }
}

/** Lets a pattern's anchors pass over a BOM and a carriage return. */
const forRawLines = (pattern: string): string =>
  pattern.replace(/\\.|\[(?:\\.|[^\]\\])*\]|[$^]/g, (token) =>
    token === "$" ? "\\r?$" : token === "^" ? "^(?:\\xEF\\xBB\\xBF)?" : token,
  );
