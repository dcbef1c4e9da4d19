// Random histories, played against the real jobs, records and reconciler. The forge is in memory and the review is a
// table, so that hundreds of histories take seconds.

import { join } from "node:path";
import fc from "fast-check";
import { sql } from "kysely";
import { pino } from "pino";
import { expect, it, onTestFinished, vi } from "vitest";
import { changeBetween, memorySnapshot } from "../mcp-servers/repo/index.js";
import { scratchFolder } from "../testing/repo.js";
import { botConfigSchema } from "./config.js";
import { dismissalsFor } from "./conversation/index.js";
import { openRecords } from "./database.js";
import { hint, pollSite, startServing } from "./jobs/index.js";
import { runJob } from "./jobs/job.js";
import { pageOf } from "./page.js";
import { storeReport, withdrawReport } from "./reports.js";
import { Repositories } from "./repositories.js";
import { showStatusOfQueued, syncRequest } from "./request/index.js";
import { pauses, unfinishedJobs } from "./testing/bot.js";
import { findingAt, reviewOf } from "./testing/samples.js";

const fault = findingAt({ path: "a.js", fromLine: 1, toLine: 1 }, { ruleId: "r" });
const isFaulty = ({ head, target }) => head.startsWith("bad") && target === "main";

vi.mock("./clones.js", () => ({
  async checkOut(_home, _forge, pull) {
    const snapshot = (id, text) => memorySnapshot(id, new Map([["a.js", text]]));
    diffs[pull.head] ??= changeBetween(snapshot("base", ""), snapshot(pull.head, `${pull.head}\n`), ["a.js"]);
    const change = await diffs[pull.head];
    return { tip: "tip", change: { ...change, pull } };
  },
}));
const diffs = {};

vi.mock("../agent/run.js", () => ({
  async reviewChange({ pull }, { dismissals: [dismissal] }) {
    const waiver = dismissal && { kind: "dismissal", owner: dismissal.by, rationale: dismissal.reason };
    const found = isFaulty(pull) ? [{ ...fault, waiver }] : [];
    return reviewOf(pull.head, ["a.js"], waiver ? { suppressed: found } : { findings: found });
  },
}));

const number = fc.constantFrom(1, 2);
const commit = fc.constantFrom("good1", "bad1", "bad2");
const settings = fc.record({
  mode: fc.constantFrom("enforcing", "enforcing", "advisory"),
  authorMayDismiss: fc.boolean(),
  requiredReports: fc.constantFrom([], [], ["lint"]),
});
const edit = fc.oneof(
  { weight: 3, arbitrary: fc.record({ head: commit }) },
  { weight: 2, arbitrary: fc.record({ target: fc.constantFrom("main", "side") }) },
  fc.record({ state: fc.constantFrom("open", "closed") }),
);
const step = fc.oneof(
  { weight: 3, arbitrary: fc.tuple(fc.constant("edit"), number, edit) },
  fc.tuple(fc.constant("report"), commit, fc.constantFrom("good", "good", "failed", "withdrawn")),
  { weight: 2, arbitrary: fc.tuple(fc.constant("dismiss"), number, fc.constantFrom("ada", "rex")) },
  fc.tuple(fc.constant("undo"), number),
  { weight: 3, arbitrary: fc.constant(["settle"]) },
  fc.tuple(fc.constant("restart"), settings),
  fc.tuple(fc.constant("checkQueued"), number),
  { weight: 2, arbitrary: fc.tuple(fc.constant("work"), fc.constantFrom([1], [2], [1, 2])) },
  // The worker dies at its nth write to the forge or the database, just before or just after it.
  { weight: 3, arbitrary: fc.tuple(fc.constant("work"), fc.constantFrom([1], [2]), fc.nat(16)) },
);

async function play(db, repo: string, first: object, steps: any[][]) {
  const pulls = [1, 2].map((number) => ({
    ...{ number, url: `url/${number}`, title: "", description: "", author: "ada", state: "open" },
    ...{ head: "bad1", target: number === 1 ? "main" : "side" },
  }));
  const threads = { 1: [], 2: [] };
  const statuses = { good1: new Map(), bad1: new Map(), bad2: new Map() };
  const reports = {};
  const unsupported: string[] = [];
  let [writes, lastId, life] = [0, 0, Number.POSITIVE_INFINITY];
  let [current, repositories, shared]: any[] = [];

  /** What the facts allow, worked out with none of the product's code. */
  async function deserved(pull): Promise<string> {
    const by = (await dismissalsFor(db, { repo, number: pull.number })).map((one) => one.by);
    const waived = by.includes("rex") || (by.length > 0 && current.authorMayDismiss);
    if (reports[pull.head] === "failed") return "error";
    if (isFaulty(pull) && !waived && current.mode === "enforcing") return "failure";
    return current.requiredReports.length && reports[pull.head] !== "good" ? "pending" : "success";
  }
  const spokenFor = (commit: string, name: string) =>
    pulls.filter(
      ({ state, head, target }) =>
        state === "open" && head === commit && ["proofmark", `proofmark/${target}`].includes(name),
    );

  const breathe = () => {
    if (life-- <= 0) throw new Error("killed");
  };
  const write =
    (effect) =>
    async (...args) => {
      writes++;
      await effect(...args);
      breathe();
    };
  const add = (number, author, body, thread?) => {
    const comment = { id: ++lastId, url: `url/${number}#${lastId}`, author, body };
    const own = threads[number].find(({ handle }) => handle === thread?.handle);
    own ? own.comments.push(comment) : threads[number].push({ handle: `${lastId}`, comments: [comment] });
  };
  const forge = {
    ...{
      batches: true,
      requiresByName: true,
      linkTo: () => "link",
      login: async () => "bot",
      access: async () => "write",
    },
    pull: async (number) => ({ ...pulls[number - 1] }),
    listOpen: async () => structuredClone(pulls.filter(({ state }) => state === "open")),
    threads: async ({ number }) => structuredClone(threads[number]),
    statuses: async ({ commit }) => new Map(statuses[commit]),
    postReview: write(({ number }, comments) => comments.map(({ body }) => add(number, "bot", body))),
    comment: write(({ number }, body, thread) => add(number, "bot", body, thread)),
    edit: write(({ number }, _thread, { id }, body) =>
      Object.assign(
        threads[number].flatMap(({ comments }) => comments).find((one) => one.id === id),
        { body },
      ),
    ),
    setStatus: write(async ({ commit }, name, status) => {
      statuses[commit].set(name, status);
      for (const pull of status.state === "success" ? spokenFor(commit, name) : []) {
        if ((await deserved(pull)) !== "success") unsupported.push(`${name} for request ${pull.number}`);
      }
    }),
  };

  const log = pino({ level: "silent" });
  const stopping = new AbortController().signal;
  const say = (number, who, text) => Promise.resolve(add(number, who, text)).then(() => hint(db, { repo, number }));
  const act = {
    settle,
    edit: (number, change) =>
      Promise.resolve(Object.assign(pulls[number - 1], change)).then(() => hint(db, { repo, number })),
    report(commit, how) {
      reports[commit] = how;
      const upload = { repo, commit, name: "lint", bytes: Buffer.from(`a.c:1:1: ${how}`), failed: how === "failed" };
      return how === "withdrawn" ? withdrawReport(db, upload) : storeReport(db, upload);
    },
    dismiss: (number, who) => say(number, who, `@proofmark dismiss ${fault.fingerprint} it is fine`),
    undo: async (number) => say(number, "rex", `@proofmark undo ${(await dismissalsFor(db, { repo, number }))[0]?.id}`),
    async restart(settings) {
      current = settings;
      const secret = { env: "x" };
      const site = { type: "gitea", url: "https://forge.test", token: secret, webhookSecret: secret, pollSeconds: 0 };
      const listed = { [repo.slice("work/".length)]: { ...settings, reportKey: secret } };
      const config = botConfigSchema.parse({ forges: { work: { ...site, repositories: listed } } });
      shared = { config, db, log, session: {} };
      repositories = new Repositories(config, () => "x", String);
      repositories.get(repo).forge = forge;
      await startServing(db, repositories.get(repo));
      await pollSite(db, repositories, "work", () => JSON.stringify(settings), stopping);
    },
    checkQueued: (number) => showStatusOfQueued(shared, repositories.get(repo), { repo, number }),
    async work(numbers, diesAfter = Number.POSITIVE_INFINITY) {
      life = diesAfter;
      const work = (job) => {
        const confirm = (transaction) => Promise.resolve(breathe()).then(() => job.confirm(transaction));
        return syncRequest(shared, repositories.get(repo), { ...job, confirm });
      };
      await Promise.all(
        numbers.map((number) => runJob({ repo, number }, { db, log, stopping, work, pauses, leaseMs: 60_000 })),
      );
      life = Number.POSITIVE_INFINITY;
      // Time passes.
      await db.updateTable("jobs").set({ not_before: 0, run_at: 0 }).where("error", "=", "killed").execute();
    },
  };

  await act.restart(first);
  for (const number of [1, 2]) await hint(db, { repo, number });
  for (const [name, ...args] of steps) await act[name](...args);
  await settle();

  /** Runs only the jobs that the events have left due, and looks at the forge. */
  async function settle() {
    for (let turns = 0; (await unfinishedJobs(db)).length; turns++) {
      expect(turns, JSON.stringify(await unfinishedJobs(db))).toBeLessThan(10);
      await act.work([1, 2]);
    }

    expect(unsupported).toEqual([]);
    for (const [commit, shown] of Object.entries(statuses)) {
      for (const name of ["proofmark", "proofmark/main", "proofmark/side"]) {
        const states = await Promise.all(spokenFor(commit, name).map(deserved));
        const worst = ["failure", "error", "pending", "success"].find((state) => states.includes(state));
        const isRequired = name === "proofmark" || current.mode === "enforcing" || shown.has(name);
        if (worst && isRequired)
          expect(`${commit} ${name} ${shown.get(name)?.state}`).toBe(`${commit} ${name} ${worst}`);
        else expect(shown.get(name)?.state).not.toBe("pending");
      }
    }
    for (const pull of pulls.filter(({ state }) => state === "open")) {
      const { own } = pageOf("bot", threads[pull.number]);
      const commands = threads[pull.number].filter(({ comments }) => comments[0].author !== "bot");
      expect([own("summary").length, own("reply").length]).toEqual([1, commands.length]);
      expect(own("finding").length).toBeLessThan(2);
      if ((await deserved(pull)) === "failure") {
        expect([own("summary")[0].comment.body, own("finding")[0].marker.marks[0].settled]).toEqual([
          expect.stringContaining("1 finding blocks"),
          undefined,
        ]);
      }
    }
    // The forge is as the pure functions say: another look finds nothing to write.
    writes = 0;
    for (const number of [1, 2]) await hint(db, { repo, number });
    await act.work([1, 2]);
    expect(writes).toBe(0);
  }
}

const runs = Number(process.env.PROOFMARK_TEST_HISTORIES ?? 80);

it("ends as the facts say after any history, and never writes a pass that they do not support", {
  timeout: 2000 * runs,
}, async () => {
  const db = await openRecords(join(scratchFolder(), "proofmark.db"));
  onTestFinished(() => db.destroy());
  await sql`pragma synchronous = off`.execute(db);
  let played = 0;
  const property = fc.asyncProperty(
    settings,
    fc.array(step, { minLength: 1, maxLength: 25, size: "max" }),
    async (first, steps) => {
      for (const table of ["jobs", "repositories"] as const) await db.deleteFrom(table).execute();
      await play(db, `work/team/app${played++}`, first, steps);
    },
  );
  await fc.assert(property, { seed: 18, numRuns: runs });
});
