import { type RawBuilder, sql } from "kysely";
import type { Migration } from "../../agent/store/index.js";
import { mapValues, sha256 } from "../../util/index.js";

// biome-ignore lint/suspicious/noExplicitAny: these shapes are frozen here, and must not follow the live types.
type Stored = any;

/** One at a time, since a state holds a whole review. */
async function rewriteStates(
  db: Parameters<Migration>[0],
  rewrite: (state: Stored, repo: string, isIt: RawBuilder<boolean>) => Promise<object>,
): Promise<void> {
  for (const { repo, number } of await db.selectFrom("requests").select(["repo", "number"]).execute()) {
    const isIt = sql<boolean>`repo = ${repo} and number = ${number}`;
    const row = await db.selectFrom("requests").select("state").where(isIt).executeTakeFirstOrThrow();
    const state = JSON.stringify(await rewrite(JSON.parse(row.state), repo, isIt));
    await db.updateTable("requests").set({ state }).where(isIt).execute();
  }
}

/** Turns each request's state, which mirrored the forge, into a record of what only the service knows. */
export const requestRecords: Migration = async (db) => {
  await rewriteStates(db, async (state, repo, isIt) => {
    const job = await db.selectFrom("jobs").select("hinted_at").where(isIt).executeTakeFirst();
    const secrets = db.selectFrom("audit").select("id").where(isIt).where("rule", "=", "secret");
    // The old version passed a request once its secret had moved into the history.
    const settled = !job?.hinted_at && !(await secrets.limit(1).executeTakeFirst());
    // Hashed now, so that a report that comes before the request's first job is seen to be new.
    const reports = await db
      .selectFrom("reports")
      .select(["name", "hash", "failed"])
      .where("repo", "=", repo)
      .where("commit", "=", state.reviewed?.review.provenance.head ?? "")
      .orderBy("name")
      .execute();
    return recordOf(state, settled, sha256(reports));
  });

  // A dismissal now reaches no further than the severity that its finding had when it was given.
  for (const { repo, id, number, data } of await db.selectFrom("dismissals").selectAll().execute()) {
    const dismissed = JSON.parse(data);
    const about = db
      .selectFrom("audit")
      .select("data")
      .where("repo", "=", repo)
      .where("finding", "=", dismissed.mark.fingerprint)
      .$if(number !== null, (query) => query.where("number", "=", number));
    const found = await about.where("kind", "=", "finding").orderBy("id", "desc").limit(1).executeTakeFirst();
    dismissed.mark.severity = found && JSON.parse(found.data).severity;
    await db
      .updateTable("dismissals")
      .set({ data: JSON.stringify(dismissed) })
      .where("repo", "=", repo)
      .where("id", "=", id)
      .execute();
  }
};

/** `settled`: the old version had nothing left to look at in the request, and never saw a secret in it. */
function recordOf(state: Stored, settled: boolean, reports: string) {
  const { attempt, reviewed, delivered, status, gate, waiting, round = 0, replies = {}, remarks = [] } = state;
  const head = reviewed?.review.provenance.head;
  const isShown =
    reviewed && delivered?.review === reviewed.id && status?.commit === head && status.state !== "pending";
  // Any other is reviewed again. So is one that the gate might merge, since its commits were never searched for secrets.
  const holds = settled && isShown && !attempt?.failure && reviewed.review.status !== "incomplete" && !gate;
  // An old remark may be a command by today's rules. It was not meant as one then.
  const heard = [...remarks, ...Object.keys(replies).map((url) => sha256(url).slice(0, 8))];
  return {
    attempt: holds ? { basis: { head, target: reviewed.target, reports, round }, tries: 0 } : undefined,
    reviewed: reviewed && { ...reviewed, review: reviewOf(reviewed.review), places: {}, secretPaths: [], noted: [] },
    orders: { rounds: round, paused: state.paused, reviewOf: state.requested ? waiting?.head : undefined },
    conversation: {
      heard: Object.fromEntries(heard.map((hash) => [hash, "done"])),
      replies: Object.fromEntries(Object.entries(replies).flatMap(([url, text]) => (text ? [[url, { text }]] : []))),
    },
    reports: Object.fromEntries(
      (state.reports ?? []).map((name: string) => [name, reviewed?.lacksReport ? "" : (head ?? "")]),
    ),
    ledger: { posted: state.comments ?? {}, unposted: {}, head: waiting?.over ? waiting.head : undefined },
    gate,
  };
}

function reviewOf(review: Stored) {
  // A reviewed file had a reason when the model did not read it itself.
  const readBy = ({ reason }: Stored) => (!review.provenance.model ? "programs" : reason ? "repeat" : "model");
  const files = review.coverage.files.map((file: Stored) =>
    file.status === "reviewed" ? { ...file, readBy: readBy(file) } : file,
  );
  return { walkthrough: [], behaviour: [], leads: [], ...review, coverage: { files } };
}

/** A claim may be a bare list of hunks, and a review may hold every stretch of its change. */
export const claimFootings: Migration = (db) =>
  rewriteStates(db, async (state) => {
    const { ledger, reviewed } = state;
    ledger.claims &&= mapValues(ledger.claims, (claim) => (Array.isArray(claim) ? { hunks: claim } : claim));
    if (reviewed?.stretches) {
      const sought = Object.values<Stored>(ledger.claims ?? {}).flatMap(({ stretches = [] }) => stretches);
      reviewed.lostStretches = sought.filter((hash) => !reviewed.stretches.includes(hash));
      delete reviewed.stretches;
    }
    return state;
  });
