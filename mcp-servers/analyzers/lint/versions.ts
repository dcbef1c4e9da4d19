import { type ChangedFile, isFixture } from "../../repo/index.js";
import { changedFiles, isWhole } from "../changed-code.js";
import type { CheckContext } from "../types.js";
import { type Linter, linterFor, type Message } from "./linters.js";
import { lint } from "./run.js";

/** One side of a changed file, linted. */
export interface Version {
  file: ChangedFile;
  text: string;
  /** Absent when the file crashed the linter. */
  messages?: Message[];
}

/** Both sides go through one run, since starting a linter costs more than its work. */
export async function lintedVersions(
  linter: Linter,
  context: CheckContext,
): Promise<{ heads: Version[]; bases: Map<ChangedFile, Version> }> {
  const { change, signal } = context;
  const files = changedFiles(context, ["source", "test"]).filter(
    (file) => linterFor(file.path) === linter && isWhole(context, file) && !isFixture(file.path),
  );
  const inHead = files.filter(({ status }) => status !== "deleted");
  const inBase = inHead.length
    ? files.filter(({ status, oldPath }) => status !== "added" && linterFor(oldPath) === linter)
    : [];
  const inputs = await Promise.all([
    ...inHead.map(async (file) => ({ file, path: file.path, text: (await change.head.read(file.path)) ?? "" })),
    ...inBase.map(async (file) => ({ file, path: file.oldPath, text: (await change.base.read(file.oldPath)) ?? "" })),
  ]);
  const results = await lint(linter, inputs, signal);
  const versions = inputs.map(({ file, text }, index) => ({ file, text, messages: results[index] }));
  return {
    heads: versions.slice(0, inHead.length),
    bases: new Map(versions.slice(inHead.length).map((version) => [version.file, version])),
  };
}

export const syntaxErrorIn = (version?: Version): Message | undefined =>
  version?.messages?.find(({ code }) => code === "syntax");
