import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError, ifAbsent, messageOf, writeAtomically } from "../util/index.js";

export const saveText = (path: string, text: string): Promise<void> =>
  writeAtomically(path, text).catch((error) => {
    throw new InputError(`cannot write ${path}: ${messageOf(error)}`);
  });

export const saveJson = (path: string, value: unknown): Promise<void> =>
  saveText(path, `${JSON.stringify(value, null, 1)}\n`);

const unlessMissing = <T>(path: string, reading: Promise<T>): Promise<T | undefined> =>
  reading.catch(ifAbsent(undefined)).catch((error) => {
    throw new InputError(`cannot read ${path}: ${messageOf(error)}`);
  });

export const loadText = (path: string): Promise<string | undefined> =>
  unlessMissing(
    path,
    readFile(path).then((bytes) => new TextDecoder().decode(bytes)),
  );

/** For files that we wrote ourselves. */
export const loadJson = <T>(path: string): Promise<T | undefined> =>
  unlessMissing(path, readFile(path, "utf8").then<T>(JSON.parse));

export const namesIn = async (folder: string): Promise<string[]> =>
  ((await unlessMissing(folder, readdir(folder))) ?? []).sort();

export async function loadAllJson<T>(folder: string): Promise<T[]> {
  const values: T[] = [];
  for (const name of await namesIn(folder)) {
    const value = name.endsWith(".json") ? await loadJson<T>(join(folder, name)) : undefined;
    if (value !== undefined) values.push(value);
  }
  return values;
}

export const fileName = (text: string): string => text.replace(/[^\w.+-]+|^\.+/g, "_");
