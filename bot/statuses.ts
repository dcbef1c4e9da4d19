// Which requests a commit's status speaks for. The status outlives them, so a request that leaves keeps its row.
import { upsert } from "../agent/store/index.js";
import type { Database, RequestKey } from "./database.js";

const rowsOf = (db: Database, repo: string) =>
  db.selectFrom("statuses").select(["commit", "number"]).where("repo", "=", repo);

export const setCounted = (db: Database, { repo, number }: RequestKey, commit: string, counts: boolean) =>
  upsert(db, "statuses", { repo, commit, number }, { counted: Number(counts) });

export async function commitsCounting(db: Database, { repo, number }: RequestKey): Promise<string[]> {
  const rows = await rowsOf(db, repo).where("number", "=", number).where("counted", "=", 1).execute();
  return rows.map(({ commit }) => commit);
}

/** If it has, any request that comes to the commit shows that status. */
export const hasStatus = async (db: Database, repo: string, commit: string): Promise<boolean> =>
  Boolean(await rowsOf(db, repo).where("commit", "=", commit).executeTakeFirst());
