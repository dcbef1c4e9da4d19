import { realpath } from "node:fs/promises";
import { join, resolve } from "node:path";
import { z } from "zod";
import type { Report } from "../../agent/report/types.js";
import { numbered } from "../../agent/report/wording.js";
import { pruneFolder } from "../../agent/store/prune.js";
import { type Change, type ChangeSource, git, type Snapshot } from "../../mcp-servers/repo/index.js";
import { requireFolder } from "../../mcp-servers/repo/repository.js";
import { branchOf } from "../../mcp-servers/repo/revisions.js";
import type { Finding } from "../../policies/index.js";
import { messageOf, sha256, unique } from "../../util/index.js";
import { identityOf } from "../current-change.js";
import { dismissalsIn } from "./dismissals.js";
import { loadRecord, nameFor, recordFile, saveRecord } from "./files.js";
import { isKeptText } from "./late.js";
import { type Baseline, compareWith } from "./since.js";

export type { SavedDismissal } from "./dismissals.js";

export interface LastReview {
  review: Report;
  /** Of the change that it is about. */
  identity?: string;
  /** The files that its findings quote, as they were. */
  reviewed: Pick<Snapshot, "read">;
  /** What reviews of one scope have left open, which this one may not have looked for. */
  openIn(asked: Asked, change: Change): Finding[];
}

interface Saved {
  last: Pick<LastReview, "review" | "identity"> & { scope: string; texts: [path: string, text: string][] };
  /** One for each kind of scope, so that a hook's reviews never push out that of the branch. */
  baselines: Record<string, Baseline & { scope: string }>;
}

/** What was asked for. Only reviews that were asked the same are compared. */
export interface Asked extends ChangeSource {
  url?: string;
  reports?: string[];
  build?: boolean;
}

const format = 1;
const shape = z.object({
  last: z.object({ review: z.object({ findings: z.array(z.object({})) }), texts: z.array(z.unknown()) }),
  baselines: z.record(z.string(), z.object({ open: z.array(z.object({})) })),
});
const keptReviews = { maxDays: 90, maxMegabytes: 200 };

export type Memory = Awaited<ReturnType<typeof openMemory>>;

/**
 * What Proofmark remembers of the repository around a folder: its dismissals, which all its branches and worktrees
 * share, and the last review of each branch. Every call reads the disk, so other processes' doings show at once.
 */
export async function openMemory(home: string, folder: string) {
  requireFolder(folder);
  const ask = (...args: string[]) =>
    git(args, { cwd: folder }).then(
      (output) => output.trim(),
      () => "",
    );
  const [gitDir = "", root] = (await ask("rev-parse", "--git-common-dir", "--show-toplevel")).split("\n");
  const repository = nameFor(await realpath(resolve(folder, gitDir)));
  const reviews = join(home, "reviews");
  const reviewFile = async () => {
    const branch = (await branchOf({ options: { cwd: folder } }).catch(() => undefined)) ?? root;
    return recordFile(reviews, `${repository}-${nameFor(branch ?? "")}`);
  };

  return {
    /** The top of the working tree, if there is one. */
    root,
    ...dismissalsIn(join(home, "dismissals", repository), async () => (await ask("config", "user.name")) || "unknown"),

    async lastReview(): Promise<LastReview | undefined> {
      const saved = await loadRecord<Saved>(await reviewFile(), format, shape);
      if (!saved) return undefined;
      return {
        ...saved.last,
        reviewed: reviewedOf(saved.last.texts),
        openIn: (asked, change) => baselineOf(saved, keysOf(asked, change))?.open.map(({ finding }) => finding) ?? [],
      };
    },

    /** Makes this the last review, and gives it back with `since` and `late`. `change` must still be open. */
    async remember(given: Report, change: Change, asked: Asked): Promise<Report> {
      const file = await reviewFile();
      // A review can be made again, so one that cannot be read is only written over.
      const saved = await loadRecord<Saved>(file, format, shape).catch(() => undefined);
      const { kind, scope } = keysOf(asked, change);
      const { review, baseline } = await compareWith(baselineOf(saved, { kind, scope }), given, change);
      // A hook that finds nothing must not take away the numbers that its user is working through.
      const isKept = saved && saved.last.scope !== scope && !numbered(review).length;
      const quoted = await textsQuoted(numbered(review), change);
      const texts = quoted.filter(([, text]) => isKeptText(text));
      await saveRecord(file, format, {
        last: isKept ? saved.last : { scope, review, texts, identity: identityOf(change) },
        baselines: { ...saved?.baselines, [kind]: { ...baseline, scope } },
      });
      await pruneFolder(reviews, keptReviews, (path) => path === file);
      return review;
    },
  };
}

/** A review is worth showing even if it cannot be remembered. Then this warns, and gives nothing back. */
export const tryToRemember = (
  memory: Memory,
  warn: (text: string) => void,
  ...what: Parameters<Memory["remember"]>
): Promise<Report | undefined> =>
  memory.remember(...what).catch((error) => void warn(`this review is not remembered: ${messageOf(error)}`));

const baselineOf = (saved: Saved | undefined, { kind, scope }: ReturnType<typeof keysOf>): Baseline | undefined =>
  saved?.baselines[kind]?.scope === scope ? saved.baselines[kind] : undefined;

function keysOf(asked: Asked, change: Change): { kind: string; scope: string } {
  const { repo = ".", base, head, commit, staged, uncommitted, diff, url, reports, build } = asked;
  const paths = asked.paths?.map((path) => resolve(repo, path));
  const parts = { base, head, commit, staged, uncommitted, paths, diff, url, reports, build };
  const given = Object.entries(parts).filter(([, value]) => value);
  // After a commit, the staged work and the last commit are other changes under the same name.
  const start = !base && (staged || uncommitted || commit) && change.base.id;
  return { kind: given.map(([name]) => name).join(), scope: sha256([given, start || ""]) };
}

/** The files that findings quote or edit, as they are at head. */
export function textsQuoted(findings: Finding[], { head }: Change) {
  const spans = findings.flatMap(({ evidence, edits = [] }) => [...evidence, ...edits]);
  return Promise.all(unique(spans.map(({ path }) => path)).map(async (path) => [path, await head.read(path)] as const));
}

export function reviewedOf(quoted: Awaited<ReturnType<typeof textsQuoted>>): LastReview["reviewed"] {
  const texts = new Map(quoted);
  return { read: async (path) => texts.get(path) };
}
