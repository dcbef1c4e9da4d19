import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";

export function findProgram(name: string): string | undefined {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

/** For `describe.runIf`. A fresh clone passes without these programs, but CI may skip nothing. */
export function installed(...names: string[]): boolean {
  const missing = names.filter((name) => !findProgram(name));
  if (missing.length && process.env.CI) throw new Error(`CI needs ${missing.join(", ")} on PATH`);
  return missing.length === 0;
}
