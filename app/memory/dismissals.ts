import { rm } from "node:fs/promises";
import { z } from "zod";
import type { Dismissal } from "../../agent/review/index.js";
import { maskSecrets } from "../../mcp-servers/repo/index.js";
import type { Finding } from "../../policies/index.js";
import { loadRecord, nameFor, recordFile, recordsIn, saveRecord } from "./files.js";

/** With enough of its finding to list it, and to write a deviation for it. */
export interface SavedDismissal extends Dismissal, Pick<Finding, "path" | "fromLine" | "title" | "ruleId" | "symbol"> {
  at: string;
}

type Dismissed = Pick<Dismissal, "fingerprint" | "category">;

const format = 1;
const shape = z.object({ fingerprint: z.string(), reason: z.string(), path: z.string(), at: z.string() });

/** A file for each, so that a terminal and an editor can dismiss at once. Nothing evicts them. */
export function dismissalsIn(folder: string, author: () => Promise<string>) {
  const fileOf = ({ fingerprint, category }: Dismissed) => recordFile(folder, nameFor([fingerprint, category]));
  return {
    /** Oldest first. */
    async dismissals(): Promise<SavedDismissal[]> {
      const all: SavedDismissal[] = [];
      for (const name of await recordsIn(folder)) {
        const dismissal = await loadRecord<SavedDismissal>(recordFile(folder, name), format, shape);
        if (dismissal) all.push(dismissal);
      }
      return all.sort((a, b) => a.at.localeCompare(b.at));
    },

    async dismiss(finding: Finding, reason: string): Promise<SavedDismissal> {
      const { fingerprint, category, severity, path, fromLine, title, ruleId, symbol } = finding;
      const dismissal: SavedDismissal = {
        ...{ fingerprint, category, severity, path, fromLine, title, ruleId, symbol },
        reason: maskSecrets(reason.trim()),
        by: await author(),
        at: new Date().toISOString(),
      };
      await saveRecord(fileOf(dismissal), format, dismissal);
      return dismissal;
    },

    /** Takes a dismissal, or its finding. */
    restore: (dismissed: Dismissed): Promise<void> => rm(fileOf(dismissed), { force: true }),
  };
}
