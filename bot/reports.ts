import { createHash } from "node:crypto";
import { upsert } from "../agent/store/index.js";
import { parseReport } from "../mcp-servers/analyzers/index.js";
import { dayMs, messageOf } from "../util/index.js";
import { append } from "./audit/index.js";
import { type Database, openRequests } from "./database.js";
import { hintOpen } from "./jobs/index.js";

interface Upload {
  repo: string;
  commit: string;
  name: string;
  bytes: Buffer;
  /** The analyzer did not finish. */
  failed: boolean;
}

function problemWith(name: string, text: string): string | undefined {
  try {
    parseReport({ name, text });
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/**
 * Stores an analyzer's report, in place of an earlier one of that name, and wakes the requests at that commit. Returns
 * why it cannot be read, if so.
 */
export async function storeReport(db: Database, upload: Upload): Promise<string | undefined> {
  const { repo, commit, name, bytes } = upload;
  const text = new TextDecoder().decode(bytes);
  const problem = upload.failed ? undefined : problemWith(name, text);
  // An unreadable report is stored too, as a failed one: the commit must not pass as if its analyzer had not run.
  const failed = upload.failed || Boolean(problem);
  const hash = createHash("sha256").update(bytes).digest("hex");
  const content = { text, failed: Number(failed), hash, at: Date.now() };
  await db.transaction().execute(async (transaction) => {
    await upsert(transaction, "reports", { repo, commit, name }, content);
    await append(transaction, { repo }, [{ kind: "report", data: { commit, name, failed, hash } }]);
  });
  // Afterwards: a request that comes to the commit meanwhile then either sees the report, or is seen here.
  await hintOpen(db, repo, commit);
  return problem;
}

/** Takes back an upload, as if it had never come. Returns false if there is none. */
export async function withdrawReport(
  db: Database,
  { repo, commit, name }: Pick<Upload, "repo" | "commit" | "name">,
): Promise<boolean> {
  const found = await db.transaction().execute(async (transaction) => {
    const report = transaction
      .deleteFrom("reports")
      .where("repo", "=", repo)
      .where("commit", "=", commit)
      .where("name", "=", name);
    const gone = await report.returning(["hash", "failed"]).executeTakeFirst();
    if (!gone) return false;
    const data = { commit, name, hash: gone.hash, failed: Boolean(gone.failed), withdrawn: true };
    await append(transaction, { repo }, [{ kind: "report", data }]);
    return true;
  });
  await hintOpen(db, repo, commit);
  return found;
}

const reportsOn = (db: Database, repo: string, commit: string) =>
  db.selectFrom("reports").where("repo", "=", repo).where("commit", "=", commit).orderBy("name");

/** Changes whenever the commit's reports do. */
export const reportVersions = (db: Database, repo: string, commit: string) =>
  reportsOn(db, repo, commit).select(["name", "hash", "failed"]).execute();

export const missingReports = (uploaded: { name: string }[], required: string[]): string[] =>
  required.filter((wanted) => !uploaded.some(({ name }) => name === wanted.toLowerCase()));

export async function loadReports(db: Database, repo: string, commit: string) {
  const rows = await reportsOn(db, repo, commit).selectAll().execute();
  return {
    reports: rows.filter(({ failed }) => !failed).map(({ name, text }) => ({ name, text })),
    hashes: Object.fromEntries(rows.map(({ name, hash }) => [name, hash])),
    failures: rows
      .filter(({ failed }) => failed)
      .map(({ name }) => `the report "${name}" is unreadable, or its analyzer failed; upload it again, or withdraw it`),
  };
}

const keptMs = 7 * dayMs;

/** A report stays for as long as an open request is at its commit, and for a week in any case. */
export async function pruneReports(db: Database): Promise<void> {
  const heads = openRequests(db).select("head").$castTo<{ head: string }>();
  await db
    .deleteFrom("reports")
    .where("at", "<", Date.now() - keptMs)
    .where("commit", "not in", heads)
    .execute();
}
