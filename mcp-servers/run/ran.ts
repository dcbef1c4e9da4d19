import { sha256 } from "../../util/index.js";

/** In `ran`, it says that the file's tests were started. That proves nothing of any one of them. */
export const testFileId = (path: string): string => `${path}::`;

/** Hashed, since a test's name can be long or hold a secret. A file's own name stands for loading it. */
export const testId = (path: string, name: string): string => testFileId(path) + sha256(name).slice(0, 8);

/**
 * Whether a review made this run again. One that ran in full also answers for what the change no longer reaches.
 * It does not answer for a test that was skipped or not chosen, in a file that the change still reaches.
 */
export function ranAgain(id: string, ran: string[], ranInFull: boolean): boolean {
  const isItsFile = (other: string) => other.endsWith(testFileId("")) && id.startsWith(other);
  return ran.includes(id) || (ranInFull && !ran.some(isItsFile));
}
