import { type Change, changeBetween, memorySnapshot } from "../../mcp-servers/repo/index.js";
import { groupBy, sha256, sortedBy } from "../../util/index.js";
import { openRange } from "../commits.js";
import { fileName } from "../files.js";
import type { BreakageCase } from "./types.js";

export function withId(item: Omit<BreakageCase, "id">): BreakageCase {
  const content = sha256([item.base, item.head, item.baseFiles, item.files, item.sites]);
  return { id: fileName(`${item.source}-${item.kind}-${content.slice(0, 8)}`), ...item };
}

export async function openCase({
  repo,
  base = "",
  head = base,
  baseFiles,
  files,
  title,
}: BreakageCase): Promise<Change> {
  const edits = new Map(Object.entries(files));
  if (!repo) {
    const before = memorySnapshot("base", new Map(Object.entries(baseFiles ?? {})));
    return changeBetween(before, before.withFiles(edits), [...edits.keys()], { title });
  }
  const real = await openRange(repo, base, head);
  if (!edits.size) return real;
  try {
    const edited = await changeBetween(real.base, real.head.withFiles(edits), [...edits.keys()]);
    const others = real.files.filter(({ path }) => !edits.has(path));
    const all = sortedBy([...others, ...edited.files], ({ path }) => path);
    return { ...real, title: title ?? real.title, head: edited.head, files: all };
  } catch (error) {
    await real.close();
    throw error;
  }
}

/** One from each group in turn, so that the first few of the result are as varied as they can be. */
export function interleaved<T>(items: T[], groupOf: (item: T) => string): T[] {
  const groups = groupBy(items, groupOf);
  const turnOf = (item: T) => groups.get(groupOf(item))?.indexOf(item) ?? 0;
  return items.toSorted((a, b) => turnOf(a) - turnOf(b));
}

/** The first sets of cases, of as many variants as there are. A set is a fault and its twin. */
export const mostVaried = (sets: BreakageCase[][], count: number, sortOf = (variant: string) => variant) =>
  interleaved(sets, ([fault]) => sortOf(fault?.variant ?? ""))
    .slice(0, count)
    .flat();
