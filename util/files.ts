import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { lstat, mkdir, mkdtemp, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, normalize, posix, sep } from "node:path";
import type { Readable } from "node:stream";
import { attempt, InputError, ifAbsent, messageOf } from "./errors.js";

/** A file, or a stream that stands for it. Reading stops at the limit, since a pipe may never end. */
export async function readBytes(name: string, maxBytes: number, stream?: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream ?? createReadStream(name, { highWaterMark: 2 ** 20 })) {
      size += chunk.length;
      if (size > maxBytes) throw new Error(`it is over the limit of ${sizeText(maxBytes)}`);
      chunks.push(chunk);
    }
  } catch (error) {
    throw new InputError(`cannot read ${name}: ${messageOf(error)}`, { cause: error });
  }
  return Buffer.concat(chunks);
}

/** Undefined where there is no such file. A file in the place of its folder is a wrong setting, and an error. */
export const readIfPresent = (name: string, maxBytes: number): Promise<string | undefined> =>
  readText(name, maxBytes).catch((error) => (error.cause.code === "ENOENT" ? undefined : Promise.reject(error)));

export const readText = async (name: string, maxBytes: number, stream?: Readable): Promise<string> =>
  decodeText(name, await readBytes(name, maxBytes, stream));

/** Refuses what is not UTF-8: a path or a glob that was misread would match nothing, without a word. */
export function decodeText(name: string, bytes: Buffer): string {
  if (!isUtf8(bytes) || bytes.includes(0)) throw notUtf8(name);
  return new TextDecoder().decode(bytes);
}

export const notUtf8Cause = "it is not UTF-8; save it as UTF-8";

export const notUtf8 = (name: string): InputError =>
  new InputError(`cannot read ${name}: ${notUtf8Cause}`, { cause: { code: "EILSEQ" } });

/** In the unit in which a limit of this size is set. */
export const sizeText = (bytes: number): string =>
  bytes % 1e7 ? `${Number((bytes / 2 ** 20).toFixed(1))} MiB` : `${bytes / 1e6} MB`;

/** Changes when the file is written or replaced, and costs no reading. */
export async function fileVersion(path: string) {
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error("it is not a file");
  return { path: await realpath(path), size: stats.size, modified: stats.mtimeMs, inode: stats.ino };
}

export const isFolder = (path: string): boolean => attempt(() => statSync(path).isDirectory()) ?? false;

/** Makes the folder and those above it, for their owner alone. */
export const makePrivateFolder = (path: string) => mkdir(path, { recursive: true, mode: 0o700 });

/** Neither a kill nor another process ever meets half of the file. Only its owner may read it: most hold source code. */
export async function writeAtomically(path: string, content: Parameters<typeof writeFile>[1]): Promise<void> {
  await makePrivateFolder(dirname(path));
  const draft = `${path}.${randomUUID()}.part`;
  try {
    await writeFile(draft, content, { mode: 0o600 });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    throw error;
  }
}

/** Of a path in a repository, nearest first, down to `.`. */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}

/** For a path under a folder that is about to be written. What does not exist yet is no link. */
export async function refuseLinks(root: string, path: string): Promise<void> {
  let place = root;
  for (const part of normalize(path).split(sep)) {
    place = join(place, part);
    const stats = await lstat(place).catch(ifAbsent(undefined));
    if (stats?.isSymbolicLink()) throw new InputError(`the path ${path} leads through a link`);
  }
}

/** A private folder that lasts as long as the work. */
export async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "proofmark-"));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Whether a path is this folder or lies under it, by their names alone. */
export const isWithin = (path: string, folder: string): boolean => join(path, sep).startsWith(join(folder, sep));

/** As `isWithin`, but not the folder itself. */
export const isBelow = (path: string, folder: string): boolean => isWithin(path, folder) && !isWithin(folder, path);

/** `./` keeps a name that begins with a dash from being read as a flag. */
export const operands = (paths: string[]) => paths.map((path) => `./${path}`);
