import which from "which";

export const findProgram = (name: string): string | undefined => which.sync(name, { nothrow: true }) ?? undefined;

/** For `describe.runIf`. A fresh clone passes without these programs, but CI may skip nothing. */
export function installed(...names: string[]): boolean {
  const missing = names.filter((name) => !findProgram(name));
  if (missing.length && process.env.CI) throw new Error(`CI needs ${missing.join(", ")} on PATH`);
  return missing.length === 0;
}
