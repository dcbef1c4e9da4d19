import { z } from "zod";
import { foldersAbove, groupBy, plural, sum } from "../../../util/index.js";
import { rowsSchema } from "../../rows.js";
import { clipAround, defineTool } from "../../tool.js";
import { isMachineMade, roleOf } from "../roles.js";
import { printable } from "../text.js";
import { type Change, type FileRole, fileRoles, type Match, type Snapshot } from "../types.js";
import { Page, partialNote } from "./page.js";
import { pathsUnder, suggestPaths } from "./paths.js";

const budget = 1800;
const maxMatches = 5000;
const excerptLength = 160;

export const search = ({ head, files, partial }: Change) =>
  defineTool({
    name: "search",
    description: "Lines that contain a text, in the whole repository or under a path or glob.",
    offer: { sample: { text: "exact text", path: "a file or folder, or empty for all" } },
    input: z.object({ text: z.string().min(1).max(500), regex: z.boolean().optional(), path: z.string().optional() }),
    output: rowsSchema,
    async run({ text, regex, path }) {
      if (text.trim().includes("\n")) throw new Error("Search for one line at a time.");
      const all = await head.list();
      const scope = pathsUnder(path, all);
      if (path && !scope.length) throw new Error(`No file matches ${printable(path)}.${suggestPaths(path, all)}`);

      const page = new Page(budget);
      const pattern = text.replace(/^\n+|\n+$/g, "");
      const query = { patterns: [regex ? pattern.replace(/^\(\?i\)/, "") : pattern], regex, limit: maxMatches };
      const knownRoles = new Map(files.map((file) => [file.path, file.role]));
      const roles = new Map(scope.map((file) => [file, knownRoles.get(file) ?? roleOf(file)]));
      // Source is searched first, so that the limit on matches falls on the files that matter least.
      const near = nearestFirst(scope, [...knownRoles.keys()]);
      const paths = fileRoles.flatMap((role) => near.filter((file) => roles.get(file) === role));
      const matches = await head.search({ ...query, files: paths, ignoreCase: regex && pattern.startsWith("(?i)") });

      const groups = await byFile(matches, head, knownRoles);
      const written = groups.filter(({ role }) => !isMachineMade(role));
      const wanted = path && !written.length ? groups : written;
      if (!wanted.length) {
        const isRegexLike = !regex && /\\[bsw(.]|\.\*|\w\|\w/.test(text);
        page.add(`No match.${isRegexLike ? " The text was taken literally; set regex=true for a pattern." : ""}`);
      }
      addGroups(page, wanted, regex ? "" : pattern, matches.length >= maxMatches);
      if (groups.length > wanted.length) {
        const [example] = groups.filter(({ role }) => isMachineMade(role));
        const skipped = plural(groups.length - wanted.length, "lock, generated or vendored file");
        page.add(
          `[skipped matches in ${skipped}; to see them read or search that file, such as ${printable(example?.path ?? "")}]`,
        );
      }
      if (partial) page.add(partialNote);
      return page.result();
    },
  });

/** When not all matches fit, those in the folders around the change are the likeliest to matter. */
function nearestFirst(paths: string[], changed: string[]): string[] {
  const around = new Set(changed.flatMap(foldersAbove));
  return paths
    .map((path) => ({ path, shared: foldersAbove(path).filter((folder) => around.has(folder)).length }))
    .sort((a, b) => b.shared - a.shared)
    .map(({ path }) => path);
}

interface Group {
  path: string;
  role: FileRole;
  matches: Match[];
}

async function byFile(matches: Match[], head: Snapshot, knownRoles: Map<string, FileRole>): Promise<Group[]> {
  const groups: Group[] = [];
  for (const [path, own] of groupBy(matches, (match) => match.path)) {
    groups.push({ path, role: knownRoles.get(path) ?? roleOf(path, await head.read(path)), matches: own });
  }
  return groups;
}

function addGroups(page: Page, groups: Group[], literal: string, hasMore: boolean): void {
  // Many files with a few lines each say more than all the lines of the first file.
  const perFile = Math.max(3, Math.floor(30 / groups.length));
  let left = sum(groups.map(({ matches }) => matches.length));
  let filesLeft = groups.length;
  for (const { path, matches } of groups) {
    if (page.full) break;
    page.add(`# ${printable(path)}`);
    let shown = 0;
    for (const { line, text } of matches.slice(0, perFile)) {
      if (shown && page.full) break;
      page.add(clipAround(text.trim(), literal, excerptLength), { path, line });
      shown++;
    }
    left -= shown;
    if (shown === matches.length) filesLeft--;
  }
  if (!left && !hasMore) return;
  const rest = `${hasMore ? "over " : ""}${plural(left, "more line")} in ${plural(filesLeft, "file")}`;
  page.add(`[cut: ${rest}; search for something narrower]`);
}
