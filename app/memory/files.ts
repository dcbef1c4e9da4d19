import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { z } from "zod";
import { InputError, ifAbsent, isAbsent, sha256, writeAtomically } from "../../util/index.js";

/** A name on disk for any value. */
export const nameFor = (value: unknown): string => sha256(value).slice(0, 16);

export const recordFile = (folder: string, name: string): string => join(folder, `${name}.json`);

/** The names that `recordFile` takes. A dotted one is another program's, such as macOS's `._NAME.json`. */
export async function recordsIn(folder: string): Promise<string[]> {
  const files = await readdir(folder).catch(ifAbsent([]));
  return files.flatMap((file) => /^([\w-]+)\.json$/.exec(file)?.[1] ?? []);
}

export const saveRecord = (file: string, format: number, record: object): Promise<void> =>
  writeAtomically(file, JSON.stringify({ ...record, format }));

/** Undefined when there is no such file. `shape` need only tell a record from a damaged one. */
export async function loadRecord<T>(file: string, format: number, shape: z.ZodType): Promise<T | undefined> {
  let record: { format?: number } | undefined;
  try {
    record = JSON.parse(await readFile(file, "utf8"));
  } catch (error) {
    if (isAbsent(error)) return undefined;
    if (!(error instanceof SyntaxError)) throw error;
  }
  if (Number(record?.format) > format) throw new InputError(`${file} was saved by a newer version of Proofmark`);
  if (record?.format !== format || !shape.safeParse(record).success) throw new InputError(`${file} is damaged`);
  return record as T;
}
