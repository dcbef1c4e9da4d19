import { type Change, type ChangedFile, isMachineMade } from "../../mcp-servers/repo/index.js";
import type { ChangedUses } from "../../mcp-servers/symbols/index.js";
import { clip, leadingWithin } from "../../util/index.js";
import type { Excerpt } from "./excerpt.js";
import type { Unit } from "./plan.js";

const longestDescription = 1200;
/** In characters. */
const longestMap = 1200;
const namesPerFile = 3;

export const isDescribed = ({ title, description }: Change): boolean => Boolean(title || description);

export function intentText({ title, description }: Pick<Change, "title" | "description">): string {
  const rest = clip(description, longestDescription, " [cut]");
  return `Description: ${`${title.slice(0, 200)}\n${rest}`.trim() || "none"}`;
}

/** Later commits often mend the first, and a small model takes their "fix index" for the whole change. */
export const withoutMends = (messages: string): string =>
  messages.replace(/^.*\b(fix|review|lint|typo|wip\b).*\n*/gim, "").trim();

/** Without this, a change that deletes a file or updates a lock file would seem not to do what it says. */
export const unreadNote = ({ status, role }: ChangedFile): string | undefined =>
  status === "deleted" || status === "renamed" ? status : isMachineMade(role) ? role : undefined;

/** As many lines as fit, and how many more there are. */
export function shortList(lines: string[], room: number): string {
  const kept = leadingWithin(lines, room, (line) => line.length);
  return [...kept, ...(kept.length < lines.length ? [`and ${lines.length - kept.length} more`] : [])].join("\n");
}

interface Whole {
  change: Change;
  excerpts: Excerpt[];
  /** What the model has said of files that it read before. */
  accounts: Record<string, string>;
  uses: ChangedUses[];
}

/** What the change says of itself, and a short map of all that the unit does not show, source first. */
export function prefaceFor(unit: Unit, { change, excerpts, accounts, uses }: Whole, room = longestMap): string {
  const shown = new Set(unit.excerpts);
  const inUnit = new Set(unit.excerpts.map(({ file }) => file));
  const partly = new Set(excerpts.flatMap((excerpt) => (shown.has(excerpt) ? [] : excerpt.file)));
  const lines = change.files
    .filter((file) => !inUnit.has(file) || partly.has(file))
    .toSorted((a, b) => Number(b.role === "source") - Number(a.role === "source"))
    .map((file) => {
      const names = uses.flatMap(({ at, name }) => (at.path === file.path ? name : [])).slice(0, namesPerFile);
      const note = inUnit.has(file) ? "other parts" : (unreadNote(file) ?? (file.status === "added" && "new"));
      const about = accounts[file.path] || names.join(", ");
      return `${file.path.split("/").slice(-2).join("/")}${note ? ` (${note})` : ""}${about && `: ${about}`}`;
    });
  return [intentText(change), ...(lines.length ? ["Also changed, not shown:", shortList(lines, room)] : [])].join("\n");
}
