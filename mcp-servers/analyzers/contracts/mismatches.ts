import semver from "semver";
import { z } from "zod";
import type { Severity } from "../../../policies/index.js";
import type { Snapshot } from "../../repo/index.js";

export interface Mismatch {
  name: string;
  problem: string;
  doubtful?: boolean;
}

export interface Files {
  manifest: string;
  lock: string;
  /** What this parser makes of the lock file, once for all its manifests. */
  parsed(parse: (lock: string) => unknown): Promise<unknown>;
  /** The lock file's folder, and the manifest's below it: empty when they stand side by side. */
  root: string;
  member: string;
  snapshot: Snapshot;
}

export interface LockFormat {
  /** The command that refuses a stale lock file, and the one that mends it. */
  install: string;
  update: string;
  /** Medium where the everyday command mends the lock file by itself. */
  severity: Severity;
  /** Nothing, for a manifest that the lock file does not cover. It may throw on a file that it cannot read. */
  compare(files: Files): Mismatch[] | Promise<Mismatch[]>;
}

export type Wanted = [name: string, range: string][];

/** These files have many shapes and versions, so each value is checked where it is used. */
export const tableOf = (value: unknown) => z.record(z.string(), z.unknown()).catch({}).parse(value);
export const at = (value: unknown, ...keys: string[]) =>
  keys.reduce((inner, key) => (inner as Record<string, unknown>)?.[key], value);
export const valuesOf = (value: unknown) => Object.values(tableOf(value));
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown) => (typeof value === "string" ? value : "");
export const entriesUnder = (value: unknown, keys: string[]) =>
  keys.flatMap((key) => Object.entries(tableOf(at(value, key))));
export const rangesUnder = (value: unknown, keys: string[]): Wanted =>
  entriesUnder(value, keys).map(([name, range]) => [name, textOf(range)]);

const missing = (name: string): Mismatch => ({ name, problem: `\`${name}\` is not locked` });
const surplus = (name: string): Mismatch => ({ name, problem: `\`${name}\` is still locked as a dependency` });
const differs = (name: string, wanted: string, locked: string): Mismatch => ({
  name,
  problem: `\`${name}\` is wanted as \`${wanted}\` but locked as \`${locked}\``,
});

/** For a lock file that holds versions. A version or range that semver cannot read counts as fitting. */
export function unsatisfied(
  wanted: Wanted,
  versionsOf: (name: string) => string[],
  toSemver = (range: string) => range,
) {
  return wanted.flatMap(([name, written]) => {
    const versions = versionsOf(name);
    const range = semver.validRange(toSemver(written));
    const fits = (version: string) => {
      const isReadable = /^v?\d+(\.\d+){0,2}$/.test(version) || semver.valid(version);
      // Package managers differ on pre-releases, so one fits if it or its release does.
      return (
        !range || !isReadable || [version, semver.coerce(version) ?? ""].some((one) => semver.satisfies(one, range))
      );
    };
    if (!versions.length) return missing(name);
    return versions.some(fits) ? [] : differs(name, written, versions.join(", "));
  });
}

/** For a lock file that repeats what the manifest asked for. An undefined range matches any. */
export function unrepeated(wanted: Wanted, locked: [name: string, range: string | undefined][]): Mismatch[] {
  const changed = wanted.flatMap(([name]) => {
    const [asked = [], kept = []] = [wanted, locked].map((list) =>
      list.filter(([one]) => one === name).map(([, range]) => range),
    );
    if (!kept.length) return missing(name);
    return kept.some((range) => range === undefined || asked.includes(range))
      ? []
      : differs(name, asked.join(", "), kept.join(", "));
  });
  return [...changed, ...locked.flatMap(([name]) => (wanted.some(([one]) => one === name) ? [] : surplus(name)))];
}
