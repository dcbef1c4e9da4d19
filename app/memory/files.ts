import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { z } from "zod";
import { InputError } from "../../util/index.js";

/** Whole or not at all, and for its owner's eyes only: these files hold source code. */
export async function saveRecord(file: string, format: number, record: object): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${randomUUID()}`;
  await writeFile(draft, JSON.stringify({ ...record, format }), { mode: 0o600 });
  await rename(draft, file);
}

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

export const isAbsent = (error: unknown): boolean =>
  /^ENO(ENT|TDIR)$/.test((error as NodeJS.ErrnoException).code ?? "");
