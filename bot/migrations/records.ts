import { sql } from "kysely";
import type { Migration } from "../../agent/store/index.js";
import { sha256 } from "../../util/index.js";

// biome-ignore lint/suspicious/noExplicitAny: these shapes are frozen here, and must not follow the live types.
type Stored = any;

/** Turns each request's state, which mirrored the forge, into a record of what only the service knows. */
export const requestRecords: Migration = async (db) => {
  // One at a time, since a state holds a whole review.
  for (const { repo, number } of await db.selectFrom("requests").select(["repo", "number"]).execute()) {
    const isIt = sql<boolean>`repo = ${repo} and number = ${number}`;
    const state = JSON.parse(
      (await db.selectFrom("requests").select("state").where(isIt).executeTakeFirstOrThrow()).state,
    );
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
    const record = recordOf(state, settled, sha256(reports));
    await db
      .updateTable("requests")
      .set({ state: JSON.stringify(record) })
      .where(isIt)
      .execute();
  }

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
