import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, it, onTestFinished } from "vitest";
import { proofmark } from "../../testing/cli.js";
import { scratchFolder } from "../../testing/repo.js";
import { scriptedReviewer } from "../../testing/reviewer.js";
import { postgresInstalled, startPostgres } from "../../testing/services.js";
import { figuresOf } from "../dashboard/figures.js";
import { openRecords } from "../database.js";
import { loadReports, pruneReports, storeReport } from "../reports.js";
import { startBot } from "../testing/bot.js";
import { claims, faulty, fixed } from "../testing/shop.js";
import { append, latestEvents, listEvents, loadTrace, pruneTraces, saveTrace } from "./index.js";

it("explains a comment after a force-push and a cleared cache, and exports the record", async () => {
  const bot = await startBot({ model: scriptedReviewer([claims.discount]) });
  const number = await bot.forge.open(faulty);
  const { head } = bot.forge.at(number);
  await bot.sync(number);
  bot.forge.world.repo.git("reset", "-q", "--hard", "main");
  await bot.forge.push(number, fixed);
  await bot.sync(number);
  rmSync(join(bot.home, "cache"), { recursive: true });
  await pruneTraces(bot.db, { maxMegabytes: 0, maxDays: 1 });

  const audit = (...args: string[]) => proofmark(["audit", ...args], { env: { PROOFMARK_HOME: bot.home } });
  const [posted] = await bot.events("posted");
  const { stdout } = await audit(posted!.data.url);
  expect(stdout).toMatch(
    RegExp(
      `price \\+ discount[\\s\\S]*${head}[\\s\\S]*scripted[\\s\\S]*prompts: +\\w+[\\s\\S]*findings[\\s\\S]*posted[\\s\\S]*addressed`,
    ),
  );
  const exported = await audit("--repo", "work/Team/app", "--pr", "1", "--kind", "finding", "--format", "jsonl");
  expect(JSON.parse(String(exported.stdout))).toMatchObject({ finding: posted!.finding, data: { path: "price.js" } });
  const fromFilesPage = await audit("--repo", "team/app", posted!.data.url.replace("#", "/files#"));
  expect(fromFilesPage.stdout).toBe(stdout);
  expect(await audit("0000000000000000")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("no finding") });
  expect(statSync(join(bot.home, "proofmark.db")).mode & 0o077).toBe(0);
});

it("keeps every acknowledged record, and no half of one, through a SIGKILL mid-write", async () => {
  const path = join(scratchFolder(), "proofmark.db");
  const built = (file: string) => JSON.stringify(new URL(`../../dist/bot/${file}`, import.meta.url).href);
  const writer = `
    const [{ openRecords }, { append }] = [await import(${built("database.js")}), await import(${built("audit/events.js")})];
    const db = await openRecords(process.argv[1]);
    const events = Array(600).fill({ kind: "error", data: { message: "x".repeat(200) } });
    for (let number = 1; ; number++) {
      await db.transaction().execute((transaction) => append(transaction, { repo: "r", number }, events));
      await new Promise((resolve) => process.stdout.write(number + "\\n", resolve));
    }`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", writer, path]);
  let acknowledged = 0;
  createInterface(child.stdout).on("line", (line) => {
    acknowledged = Number(line);
    if (acknowledged === 5) setTimeout(() => child.kill("SIGKILL"), 7);
  });
  expect(await once(child, "close")).toEqual([null, "SIGKILL"]);
  const db = await openRecords(path);
  onTestFinished(() => db.destroy());
  const { length } = await listEvents(db, {});
  expect([length >= acknowledged * 600, length % 600]).toEqual([true, 0]);
});

describe.each(["sqlite", "postgres"])("on %s", (dialect) => {
  it.runIf(dialect === "sqlite" || postgresInstalled())(
    "refuses to change the record, counts from it, and prunes the rest",
    async () => {
      const server = dialect === "postgres" ? await startPostgres() : undefined;
      const db = await openRecords(server?.url ?? join(scratchFolder(), "proofmark.db"));
      onTestFinished(() => db.destroy().then(server?.stop));
      const event = (kind: any, finding: string) => ({ kind, finding, rule: "r", data: { url: "\0" } });
      const kinds = {
        a: ["posted", "addressed"],
        b: ["posted", "dismissed", "reopened"],
        c: ["posted", "dismissed"],
        d: ["withheld", "dismissed"],
      };
      await append(
        db,
        { repo: "r", number: 1 },
        Object.entries(kinds).flatMap(([finding, all]) => all.map((kind) => event(kind, finding))),
      );
      await expect(db.deleteFrom("audit").execute()).rejects.toThrow(/append-only/);
      await expect(db.updateTable("audit").set({ kind: "x" }).execute()).rejects.toThrow(/append-only/);
      expect((await figuresOf(db)).rules).toEqual([{ rule: "r", found: 4, accepted: 1, dismissed: 2, open: 1 }]);

      const search = async (words: string) =>
        (await latestEvents(db, { kinds: ["withheld"] }, { limit: 9, words })).length;
      expect(await Promise.all(["R #1 URL", "#2", "%", "u_l", "'"].map(search))).toEqual([1, 0, 0, 0, 0]);

      await saveTrace(db, "r", "kept", []);
      await db
        .insertInto("traces")
        .values({ review: "large", at: Date.now() - 1000, bytes: 2 ** 21, events: "[]" })
        .execute();
      await pruneTraces(db, { maxMegabytes: 1, maxDays: 1 });
      expect([await loadTrace(db, "kept"), await loadTrace(db, "large")]).toEqual([[], undefined]);

      for (const [commit, text] of [
        ["open", "a.c:1:1: one"],
        ["open", "\ufeffa.c:1:1: two"],
        ["gone", "a.c:1:1: three"],
      ] as const) {
        await storeReport(db, { repo: "r", commit, name: "lint", bytes: Buffer.from(text), failed: false });
      }
      await db.insertInto("requests").values({ repo: "r", number: 1, head: "open", state: "{}" }).execute();
      await db.updateTable("reports").set({ at: 0 }).execute();
      await pruneReports(db);
      expect(await loadReports(db, "r", "open")).toMatchObject({ reports: [{ text: "a.c:1:1: two" }], failures: [] });
      expect([(await loadReports(db, "r", "gone")).reports, (await loadReports(db, "other", "open")).reports]).toEqual([
        [],
        [],
      ]);
    },
  );
});
