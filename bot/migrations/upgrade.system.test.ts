import { copyFileSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { sql } from "kysely";
import { describe, expect, it, onTestFinished } from "vitest";
import { openDatabase } from "../../agent/store/index.js";
import { proofmark } from "../../testing/cli.js";
import { scratchFolder } from "../../testing/repo.js";
import { scriptedReviewer } from "../../testing/reviewer.js";
import { postgresInstalled, startPostgres } from "../../testing/services.js";
import { sha256 } from "../../util/index.js";
import { listEvents } from "../audit/index.js";
import { dismissalsFor } from "../conversation/index.js";
import { openRecords } from "../database.js";
import { reportVersions } from "../reports.js";
import { loadRecord } from "../request/record.js";
import { startBot } from "../testing/bot.js";
import { releasedForge } from "../testing/released.js";
import { claims } from "../testing/shop.js";
import { requestRecords } from "./records.js";
import { firstTables, operatorTables, sharedStatuses, statusTargets } from "./tables.js";

const released = JSON.parse(readFileSync(new URL("./fixtures/released.json", import.meta.url), "utf8"));

/** The released version's database. `more` adds rows to its tables. */
async function writeReleased(location: string, more: Record<string, object[]> = {}) {
  const old = await openDatabase<any>(location, { name: "bot", steps: [firstTables, sharedStatuses, statusTargets] });
  for (const [table, rows] of [released.tables, more].flatMap(Object.entries))
    await old.insertInto(table).values(rows).execute();
  return old;
}

it("keeps no pass that once had a secret, notices the next report, and takes a dismissal's severity from its own request", async () => {
  const location = join(scratchFolder(), "proofmark.db");
  const repo = "work/team/app";
  const found = (number: number, more: object) => ({
    repo,
    number,
    at: 1,
    kind: "finding",
    data: '{"severity":"low"}',
    ...more,
  });
  const { fingerprint } = JSON.parse(released.tables.dismissals[0].data).mark;
  const { head } = released.requests[0];
  const old = await writeReleased(location, {
    audit: [found(3, { rule: "secret" }), found(9, { finding: fingerprint })],
    reports: [{ repo, commit: head, name: "lint", failed: 0, hash: "h", at: 1, text: "" }],
  });
  await old.destroy();
  const db = await openRecords(location);
  onTestFinished(() => db.destroy());
  const attemptOf = async (number: number) => (await loadRecord(db, { repo, number })).record.attempt;
  expect(await attemptOf(3)).toBeUndefined();
  expect((await attemptOf(1))!.basis.reports).toBe(sha256(await reportVersions(db, repo, head)));
  expect(await dismissalsFor(db, { repo, number: 1 })).toMatchObject([{ mark: { severity: "high" } }]);
});

it("opens records whose claims are lists of hunks, or whose review holds every stretch", async () => {
  const location = join(scratchFolder(), "proofmark.db");
  const steps = [firstTables, sharedStatuses, statusTargets, operatorTables, requestRecords];
  const old = await openDatabase<any>(location, { name: "bot", steps });
  const key = { repo: "work/team/app", number: 1 };
  const footing = { hunks: ["h2"], stretches: ["kept", "lost"] };
  const state = JSON.stringify({
    ledger: { claims: { a: ["h1"], b: footing } },
    reviewed: { stretches: ["kept", "x"] },
  });
  await old
    .insertInto("requests")
    .values({ ...key, state })
    .execute();
  await old.destroy();
  const db = await openRecords(location);
  onTestFinished(() => db.destroy());
  expect((await loadRecord(db, key)).record).toEqual({
    ledger: { claims: { a: { hunks: ["h1"] }, b: footing } },
    reviewed: { lostStretches: ["lost"] },
  });
});

describe.each(["sqlite", "postgres"])("on %s", (dialect) => {
  it.runIf(dialect === "sqlite" || postgresInstalled())(
    "opens the released version's database whole, and one from a backup",
    { timeout: 180_000 },
    async () => {
      const server = dialect === "postgres" ? await startPostgres() : undefined;
      onTestFinished(() => server?.stop());
      const home = scratchFolder();
      const location = server?.url ?? join(home, "proofmark.db");
      const old = await writeReleased(location);
      if (server) await sql`select setval('audit_id_seq', max(id)) from audit`.execute(old);
      await old.destroy();

      const forge = await releasedForge();
      for (const request of released.requests) {
        expect(forge.at(request.number).head).toBe(request.head);
        Object.assign(forge.at(request.number), structuredClone(request));
      }
      forge.world.statuses.push(...released.statuses);
      while (forge.world.nextId() < 2000);
      const commentIds = () => released.requests.map(({ number }) => forge.at(number).notes.map(({ id }) => id));
      const posted = commentIds();

      const model = scriptedReviewer([claims.discount, claims.refund]);
      const config = server && { databaseUrl: { env: server.url } };
      const bot = await startBot({ forge, home, model, trustModel: true, config, repository: { mode: "enforcing" } });
      await bot.idle();
      // A reviewer's dismissal holds, and so does a paused request's pass. Only the author's dismissal costs a review.
      expect([1, 2, 3].map((number) => bot.shownOn(number, "proofmark/main")!.description)).toEqual([
        "1 finding to fix before the merge. 1 waived by rex: checked upstream",
        "1 finding to fix before the merge.",
        "No findings.",
      ]);
      expect(commentIds()).toEqual(posted);
      const events = await listEvents(bot.db, {});
      const { length } = released.tables.audit;
      expect(events.slice(0, length).map(({ data }) => JSON.stringify(data))).toEqual(
        released.tables.audit.map(({ data }) => data),
      );
      expect(events.slice(length).filter(({ kind }) => ["review", "posted", "command"].includes(kind))).toMatchObject([
        { kind: "review", number: 2 },
      ]);
      for (const path of [
        "",
        "reviews",
        "request?repo=work/team/app&number=4",
        `reviews/${released.tables.traces[0].review}`,
      ]) {
        expect((await fetch(`${bot.url}/${path}`, { headers: { authorization: "Bearer admin-key" } })).status).toBe(
          200,
        );
      }

      // The commands are those of the manual.
      const copy = join(scratchFolder(), "backup");
      const postgres = (program: string, ...args: string[]) => execa(program, [...args, "--dbname", location]);
      if (server) await postgres("pg_dump", "--format", "custom", "--file", copy);
      else {
        const backUp = () => proofmark(["audit", "--backup", copy], { env: { PROOFMARK_HOME: home } });
        expect([(await backUp()).exitCode, (await backUp()).exitCode, statSync(copy).mode & 0o077]).toEqual([0, 2, 0]);
      }
      const [dismissal] = released.tables.dismissals.filter(({ number }) => number === 1);
      await forge.say(1, "rex", `@proofmark undo ${dismissal.id}`);
      await bot.sync(1);
      const afterBackup = commentIds();

      await bot.restart({}, async () => {
        if (server) await postgres("pg_restore", "--clean", "--single-transaction", copy);
        else {
          for (const end of ["", "-wal", "-shm"]) rmSync(location + end, { force: true });
          copyFileSync(copy, location);
        }
        const restored = await openRecords(location);
        expect(await listEvents(restored, {}).finally(() => restored.destroy())).toEqual(events);
      });
      // What people asked for since the backup is read from the forge again.
      await bot.sync(1);
      expect([bot.shownOn(1)!.description, commentIds()]).toEqual(["2 findings to fix before the merge.", afterBackup]);
    },
  );
});
