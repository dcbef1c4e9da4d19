import type { ChangedUses, Use } from "../../mcp-servers/symbols/index.js";
import { lineSpan } from "../../policies/index.js";
import { clip } from "../../util/index.js";
import type { Seen } from "../conversation/index.js";
import { estimateTokens } from "../model/index.js";
import { prompt } from "../prompt.js";
import type { Tools } from "../tools/index.js";

const usesPerName = 4;
/** Of a callee: its signature and the way it fails. The first alone says little. */
const leastOfCallee = 2;
const longestUse = 110;

/** Lists where the changed names are used, within `room` tokens. */
export function listUses(changed: ChangedUses[], seen: Seen, room: number): string {
  const unseen = changed.map((name) => ({ ...name, uses: name.uses.filter((use) => !seen.has(use)) }));
  const uses = listLines(unseen, seen, room, 1);
  return uses && prompt("follow-uses", { uses });
}

/** Lists how the callees of the new code end, and the guards that its siblings have. */
export function listReliedOn(changed: ChangedUses[], seen: Seen, room: number): string {
  const lines = listLines(
    changed.filter(({ uses }) => !uses.every((use) => seen.has(use))),
    seen,
    room,
    leastOfCallee,
  );
  return lines && prompt("follow-relied-on", { lines });
}

/** Every name gets its `first` lines before any gets more, so that one popular name cannot crowd out the rest. */
function listLines(changed: ChangedUses[], seen: Seen, room: number, first: number): string {
  const spanOf = ({ path, line }: Use) => lineSpan(path, line);
  const names = changed.map((name) => ({ ...name, listed: [] as Use[] }));
  const lineOf = (use: Use, file: string) => {
    const text = clip(use.text.trim(), longestUse);
    return ` ${file}:${use.line}${use.within ? ` in ${use.within.split(".").at(-1)}` : ""}: ${text}`;
  };

  let left = room;
  const taken = new Set<string>();
  for (let from = 0, to = first; from < usesPerName; from = to++) {
    for (const name of names) {
      const next = name.uses.slice(from, to).filter(({ path, line }) => !taken.has(`${path}:${line}`));
      const cost = estimateTokens(
        next.map((use) => lineOf(use, use.path.slice(-40))).join("") + (name.listed.length ? "" : name.name),
      );
      if (!next.length || cost > left) continue;
      left -= cost;
      for (const { path, line } of next) taken.add(`${path}:${line}`);
      name.listed.push(...next);
    }
  }
  const listed = names.filter((name) => name.listed.length);
  if (!listed.length) return "";

  seen.add(listed.flatMap((name) => name.listed.map(spanOf)));
  // The last folder says what a file is for at a fraction of the whole path's cost.
  const fileOf = (path: string) => seen.labels(path).at(-2) ?? path;
  const lines = listed.flatMap(({ name, change, total, listed }) => [
    `${name}: ${change}${total > listed.length ? ` (${listed.length} of ${total})` : ""}`,
    ...listed.map((use) => lineOf(use, fileOf(use.path))),
  ]);
  return lines.join("\n");
}

export async function findUses(tools: Tools, signal?: AbortSignal): Promise<{ uses: ChangedUses[]; failure?: string }> {
  const { data, text } = await tools.call<{ changed: ChangedUses[] }>("find_changed_uses", {}, signal);
  return data ? { uses: data.changed } : { uses: [], failure: `the search for uses failed: ${text}` };
}
