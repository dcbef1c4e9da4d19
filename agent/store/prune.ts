import { lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { dayMs, ifAbsent, sum } from "../../util/index.js";

export interface SizeAndAge {
  maxMegabytes: number;
  maxDays: number;
}

export const inBytesAndMs = ({ maxMegabytes, maxDays }: SizeAndAge) => ({
  maxBytes: maxMegabytes * 2 ** 20,
  maxAgeMs: maxDays * dayMs,
});

interface FolderEntry {
  path: string;
  bytes: number;
  /** The newest modification time of anything in it. */
  changedAt: number;
}

/** The files and folders directly in `folder`, each measured whole. Links are not followed. Other processes may remove some meanwhile. */
export async function measureFolder(folder: string): Promise<FolderEntry[]> {
  const names = await readdir(folder).catch(ifAbsent([]));
  return (await Promise.all(names.map((name) => measure(join(folder, name))))).flat();
}

async function measure(path: string): Promise<FolderEntry[]> {
  const stats = await lstat(path).catch(ifAbsent(undefined));
  if (!stats) return [];
  if (!stats.isDirectory()) return [{ path, bytes: stats.size, changedAt: stats.mtimeMs }];
  const inside = await measureFolder(path);
  const changedAt = inside.reduce((newest, entry) => Math.max(newest, entry.changedAt), stats.mtimeMs);
  return [{ path, bytes: totalBytes(inside), changedAt }];
}

export const totalBytes = (entries: FolderEntry[]): number => sum(entries.map(({ bytes }) => bytes));

/**
 * Removes the entries of `folder` that are too old, then the least recently changed until the rest fit. An entry, such
 * as a clone or a trace, goes whole or stays whole. Returns the removed paths.
 */
export async function pruneFolder(
  folder: string,
  limits: SizeAndAge,
  inUse: (path: string) => boolean = () => false,
): Promise<string[]> {
  const entries = (await measureFolder(folder)).sort((a, b) => a.changedAt - b.changedAt);
  const { maxBytes, maxAgeMs } = inBytesAndMs(limits);
  const oldest = Date.now() - maxAgeMs;
  let excess = totalBytes(entries) - maxBytes;
  const removed: string[] = [];
  for (const { path, bytes, changedAt } of entries) {
    if ((excess <= 0 && changedAt >= oldest) || inUse(path)) continue;
    await rm(path, { recursive: true, force: true });
    excess -= bytes;
    removed.push(path);
  }
  return removed;
}
