import { posix } from "node:path";
import type { Change, ChangedFile } from "../../mcp-servers/repo/index.js";
import { languageOf, stemOf } from "../../mcp-servers/symbols/index.js";
import { lineSpan, type Span } from "../../policies/index.js";
import { commitsOf, hunkLines, type Origin, withChanges } from "../commits.js";
import { shuffled } from "../random.js";
import { mostVaried, withId } from "./cases.js";
import type { BreakageCase, Generating } from "./types.js";

/** A file that the commit cannot do without, and the edited lines that need it. */
interface Omission {
  variant: string;
  file: ChangedFile;
  sites: Span[];
}

const manifests = /(^|\/)(package\.json|Cargo\.toml|go\.mod|pyproject\.toml|composer\.json)$/;
const locks = /\b(package-lock\.json|pnpm-lock\.yaml|go\.sum|(yarn|Cargo|uv|poetry|composer)\.lock)$/;

const addedLinesWhere = (files: ChangedFile[], test: (text: string) => boolean): Span[] =>
  hunkLines(files, "+")
    .filter(({ text }) => test(text))
    .map(({ path, newLine }) => lineSpan(path, newLine));

/** The author's package manager had to lock a version that the manifest now names and the old lock file never did. */
async function lockOmission({ files, base }: Change): Promise<Omission | undefined> {
  const [file, another] = files.filter(({ path, status }) => locks.test(path) && status === "modified");
  if (!file || another) return undefined;
  const old = (await base.read(file.path)) ?? "";
  const isNewlyLocked = (text: string) => {
    const [, name, version] = /([\w@][\w@./-]+)\W+(?:version\W+)?v?(\d+\.\d+[\w.-]*)/.exec(text) ?? [];
    if (!name || !version || name === "version") return false;
    const holds = (lines: string[]) =>
      lines.some(
        (line, index) =>
          line.includes(name) &&
          lines
            .slice(index, index + 3)
            .join()
            .includes(version),
      );
    const now = hunkLines([file], "+", " ").map(({ text }) => text);
    return holds(now) && !holds(old.split("\n"));
  };
  const own = files.filter(({ path }) => manifests.test(path));
  const sites = addedLinesWhere(own, isNewlyLocked);
  const everyEdit = addedLinesWhere(own, () => true);
  return sites.length ? { variant: posix.basename(file.path), file, sites: [...sites, ...everyEdit] } : undefined;
}

/** A new file with a name of its own, which a new line of another file imports. */
async function moduleOmission({ files, base }: Change): Promise<Omission | undefined> {
  const stems = new Set((await base.list()).flatMap((path) => path.split("/").map(stemOf)));
  const sources = files.filter(
    ({ role, path }) => role === "source" && (languageOf(path) || /\.(vue|svelte)$/.test(path)),
  );
  for (const file of sources.filter(({ status, path }) => status === "added" && !path.endsWith(".go"))) {
    const stem = stemOf(file.path);
    const imports = new RegExp(
      `^(import|from|use|(pub )?mod|#include|\\} from)\\b.*[ ./\\\\:"]${stem}(\\.\\w+)?(["'>;]| import|::)`,
    );
    if (!/^[\w-]{4,}$/.test(stem) || stems.has(stem)) continue;
    const sites = addedLinesWhere(
      sources.filter((other) => other !== file),
      (text) => imports.test(text),
    );
    if (sites.length) return { variant: "new-file", file, sites };
  }
  return undefined;
}

/** A real commit without one of its files: a lock file that was not updated, or a new file that was not added. */
export async function omissionCases(origin: Origin, { count, seed }: Generating): Promise<BreakageCase[]> {
  const { repo, name: source } = origin;
  const pairs: BreakageCase[][] = [];
  const commits = shuffled(await commitsOf(origin, ["--no-merges", "-n1500", "--name-status"]), [seed, "omission"]);
  const finders = [
    { find: lockOmission, mayHold: (line: string) => locks.test(line) },
    { find: moduleOmission, mayHold: (line: string) => line.startsWith("A") && !!languageOf(line) },
  ];
  for (const { find, mayHold } of finders) {
    const wanted = pairs.length + count;
    const likely = commits.filter(({ base, files }) => base && files.length <= 12 && files.some(mayHold));
    for await (const { base, head, change } of withChanges(repo, likely)) {
      const found = await find(change);
      if (!found) continue;
      const { variant, file, sites } = found;
      const language = languageOf(file.path) ?? "";
      const claim = `This needs a change to ${file.path} that is missing.`;
      const common = { variant, source, language, oracle: "merged", repo, base, head, sites, broken: [], claim };
      const files = { [file.path]: (await change.base.read(file.path)) ?? null };
      pairs.push([
        withId({ ...common, kind: "omission", files }),
        withId({ ...common, kind: "omission-twin", files: {} }),
      ]);
      if (pairs.length === wanted) break;
    }
  }
  return mostVaried(pairs, count);
}
