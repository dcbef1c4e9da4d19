import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Turn } from "../../agent/chat/index.js";
import { oneLine, type Report } from "../../agent/report/index.js";
import type { Dismissal } from "../../agent/review/index.js";
import { loadRecord, nameFor, recordFile, recordsIn, saveRecord } from "../../app/memory/files.js";
import { maskSecrets } from "../../mcp-servers/repo/index.js";
import type { Category, Finding } from "../../policies/index.js";
import { InputError, mapValues } from "../../util/index.js";
import type { Target } from "./requests.js";
import type { History } from "./terminal.js";

const format = 1;
const longestHistory = 500;

/** All that a conversation needs in order to go on. */
export interface State {
  id: string;
  savedAt?: number;
  target: Target;
  /** Of the change that the review and the turns are about. */
  identity?: string;
  review?: Report;
  /** Made while dismissals held for one conversation only. New ones go to the repository's memory. */
  dismissals: Dismissal[];
  /** The fixes that were written, each at its reviewed lines. */
  applied: Finding[];
  focus?: Category;
  turns: Turn[];
}

export const newState = (target: Target = {}): State => ({
  id: randomUUID(),
  target,
  dismissals: [],
  applied: [],
  turns: [],
});

const list = z.array(z.looseObject({}));
const savedShape = z.looseObject({ target: z.looseObject({}), dismissals: list, applied: list, turns: list });

export type SavedChats = ReturnType<typeof savedChats>;

/** The conversations held in one folder. They are records, not a cache: nothing evicts them. */
export function savedChats(home: string, repo: string) {
  const folder = join(home, "chats", nameFor(repo));
  const historyFile = join(folder, "history");

  return {
    async save(state: State): Promise<void> {
      // Turns and reviews hold masked text already.
      const target = mapValues(state.target, (value) => (typeof value === "string" ? maskSecrets(value) : value));
      const saved = { ...state, savedAt: Date.now(), target };
      await saveRecord(recordFile(folder, state.id), format, saved);
    },

    /** The latest to be used comes first. */
    async ids(): Promise<string[]> {
      return (await recordsIn(folder))
        .map((id) => ({ id, time: statSync(recordFile(folder, id)).mtimeMs }))
        .sort((a, b) => b.time - a.time)
        .map(({ id }) => id);
    },

    async load(id: string): Promise<State> {
      const file = recordFile(folder, id);
      const saved = await loadRecord<State>(file, format, savedShape);
      if (!saved) throw new InputError(`${file} is gone`);
      // Before reviews had a scope, an empty target meant the uncommitted work alone if there was any.
      const wasWorkAlone = saved.review && !saved.review.scope && saved.review.provenance.head === "working-tree";
      return { ...saved, id, target: wasWorkAlone ? { uncommitted: true } : saved.target };
    },

    history(): History {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const all = existsSync(historyFile) ? readFileSync(historyFile, "utf8").split("\n").filter(Boolean) : [];
      const kept = all.slice(-longestHistory);
      if (all.length > 2 * longestHistory) writeFileSync(historyFile, `${kept.join("\n")}\n`);
      const lines = kept.reverse();
      return {
        lines,
        add(line) {
          if (line === lines[0]) return;
          lines.unshift(line);
          appendFileSync(historyFile, `${oneLine(maskSecrets(line))}\n`, { mode: 0o600 });
        },
      };
    },
  };
}
