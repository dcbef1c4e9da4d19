import { readFile } from "node:fs/promises";
import type { z } from "zod";
import { InputError, isAbsent, writeAtomically } from "../../util/index.js";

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
