import { sha256 } from "../../util/index.js";

export const functionId = (path: string, symbol: string): string => `${path}:${symbol}`;

/** Of one file's failing tests, in a proof. A posted comment must be able to hold them. */
export const maxTestsKept = 50;

/** In `ran`, it says that the change reaches the file. That proves nothing of any of its tests. */
export const testFileId = (path: string): string => `${path}::`;

/** Hashed, since a test's name can be long or hold a secret. A file's own name stands for loading it. */
export const testId = (path: string, name: string): string => testFileId(path) + sha256(name).slice(0, 8);

export const testFileOf = (id: string): string => id.slice(0, id.lastIndexOf(testFileId("")));

/**
 * Whether a review made this run again. One that ran in full also answers for what the change no longer reaches.
 * It does not answer for a test that was skipped or not chosen, in a file that the change still reaches.
 */
export function ranAgain(id: string, ran: string[], ranInFull: boolean): boolean {
  const isItsFile = (other: string) => other.endsWith(testFileId("")) && id.startsWith(other);
  return ran.includes(id) || (ranInFull && !ran.some(isItsFile));
}

/** A finding can come to rest on other runs, and waits for the earlier ones too, as far as a comment can hold them. */
export function joinRuns(earlier: string[] = [], latest: string[] = []): string[] {
  if (latest.every((id) => earlier.includes(id))) return earlier;
  return [...earlier.filter((id) => !latest.includes(id)).slice(0, maxTestsKept), ...latest];
}
