/** Something the user gave us cannot be used. The message is one line that names the cause; the CLI exits 2. */
export class InputError extends Error {
  override name = "InputError";
}

/** When a host has several addresses and all refuse, Node's error has a code and no message. */
export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message || ((error as NodeJS.ErrnoException).code ?? "") : String(error);

/** There is no such file. */
export const isAbsent = (error: unknown): boolean =>
  /^ENO(ENT|TDIR)$/.test((error as NodeJS.ErrnoException).code ?? "");

/** For `.catch`: a missing file gives this value, and any other error stands. */
export const ifAbsent =
  <T>(value: T) =>
  (error: unknown): T => {
    if (isAbsent(error)) return value;
    throw error;
  };

/** Undefined if the action throws. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
