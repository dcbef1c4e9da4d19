import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { groupBy, inBatches, inScratchFolder, sha256, unique } from "../../../util/index.js";
import type { Linter, Message } from "./linters.js";
import { lintRules } from "./rules.js";

export interface Input {
  path: string;
  text: string;
}

const settingsFile = "settings.json";
const timeoutSeconds = 60;
/** Keeps a command line short. */
const filesPerRun = 1000;

/** Checking a patch, or a file that is being edited, asks about the same texts again and again. */
const known = new LRUCache<string, Message[]>({ maxSize: 100_000, sizeCalculation: ({ length }) => length + 1 });

class Crash extends Error {}

/** The messages for each input, or undefined for one that crashed the linter. */
export async function lint(linter: Linter, inputs: Input[], signal?: AbortSignal): Promise<(Message[] | undefined)[]> {
  // Under such names no file can be a linter's settings, which for oxlint could be code.
  const names = inputs.map(({ path, text }) => sha256(text).slice(0, 20) + linter.files.exec(path)?.[0]);
  const results = new Map(names.map((name) => [name, known.get(name)]));
  const texts = new Map(names.map((name, index) => [name, inputs[index]?.text ?? ""]));
  const wanted = [...texts.keys()].filter((name) => !results.get(name));

  async function runOn(folder: string, some: string[]): Promise<void> {
    try {
      const byFile = groupBy(await invoke(linter, folder, some, signal), ({ file }) => file);
      for (const name of some) {
        results.set(name, byFile.get(name) ?? []);
        known.set(name, results.get(name));
      }
    } catch (error) {
      if (!(error instanceof Crash)) throw error;
      // One file that overflows the parser's stack must not hide the others.
      if (some.length === 1) return;
      await runOn(folder, some.slice(0, some.length >> 1));
      await runOn(folder, some.slice(some.length >> 1));
    }
  }
  if (wanted.length) {
    await inScratchFolder(async (folder) => {
      const codes = lintRules(linter).flatMap((rule) => rule.codes);
      await writeFile(join(folder, settingsFile), JSON.stringify(linter.settings(unique(codes))));
      for (const name of wanted) await writeFile(join(folder, name), texts.get(name) ?? "");
      for (const some of inBatches(wanted, filesPerRun)) await runOn(folder, some);
    });
  }
  return names.map((name) => results.get(name));
}

async function invoke(linter: Linter, folder: string, files: string[], signal?: AbortSignal) {
  const limits = { signal, timeout: timeoutSeconds * 1000 };
  const { error, stdout, stderr } = await linter.run({ folder, settingsFile, files }, limits);
  signal?.throwIfAborted();
  if (error?.killed) throw new Error(`${linter.name} took over ${timeoutSeconds} s`);
  if (error?.signal || /^(RangeError|RuntimeError)/m.test(stderr)) throw new Crash();
  try {
    // oxlint exits with 1 both on findings and on failure, so its output decides.
    return linter.read(stdout);
  } catch {
    const cause = /^\w*Error\b.*/m.exec(stderr)?.[0] ?? (stderr || stdout).trim().split("\n")[0];
    throw new Error(`${linter.name} did not run (${cause || error?.message})`);
  }
}
