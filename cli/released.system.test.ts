import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { describe, expect, onTestFinished, test } from "vitest";
import { openCaches } from "../agent/model/cache/index.js";
import { proofmark } from "../testing/cli.js";
import { installed } from "../testing/installed.js";
import { startModelServer } from "../testing/model-server.js";
import { writeFiles } from "../testing/repo.js";
import { reviewerReply } from "../testing/reviewer.js";
import { mapValues, sha256 } from "../util/index.js";
import { released, releasedRepo } from "./testing/released.js";

const printed = released("printed");

/** The repository, the evaluation runs in `work`, a home folder and a model. */
async function upgraded(repo = releasedRepo()) {
  const [home, work] = [join(repo.scratch, "home"), join(repo.scratch, "work")];
  writeFiles(
    work,
    mapValues(released("runs", repo.scratch), (value) => JSON.stringify(value)),
  );
  const server = await startModelServer((request) => reviewerReply(request));
  onTestFinished(server.close);
  async function run(args: string[], input = "", cwd = repo.dir) {
    const { stdout, stderr, exitCode } = await proofmark(args, { cwd, input, env: { PROOFMARK_HOME: home } });
    expect(exitCode, String(stderr)).toBe(0);
    return String(stdout);
  }
  const evaluate = async (...args: string[]) => JSON.parse(await run(["eval", ...args, "--format", "json"], "", work));
  const read = (path: string) => readFileSync(join(repo.dir, path), "utf8");
  return { ...repo, home, work, server, model: ["--model-url", server.url], run, evaluate, read };
}

describe("a saved review", () => {
  const input = JSON.stringify(released("reviews").complete);

  test.each([
    ["a file", ["../review.json", "1"]],
    ["a pipe", ["--all"]],
    ["-", ["-", "e4a9d37d272eac68"]],
  ])("gives its fix from %s", async (how, args) => {
    const { scratch, run, read } = await upgraded();
    writeFiles(scratch, { "review.json": input });
    const before = read("orders.js");
    await run(["fix", ...args], how === "a file" ? "" : input);
    expect(read("orders.js")).toBe(before.replace("fetch(url)", "api.get(url)"));
  });

  test("gives findings to dismiss, which today's review knows again", async () => {
    const { run, read } = await upgraded();
    await run(["dismiss", "1", "--reason", "The proxy adds it."], input);
    const { findings, suppressed } = JSON.parse(await run(["review", "--no-model", "--format", "json"]));
    expect([findings, suppressed.map(({ waiver }) => waiver.rationale).sort()]).toEqual([
      [],
      ["It needs no tenant.", "The proxy adds it."],
    ]);
    await run(["dismiss", "2", "--deviation", "--reason", "It is in percent."], input);
    expect(JSON.parse(read(".proofmark/deviations.json")).deviations).toMatchObject([
      ...released("settings")["deviations, every key"].written.deviations,
      { rule: "model-defect", path: "price.js", fingerprint: "c4e271ae18c8da70" },
    ]);
  });
});

describe("a saved chat", () => {
  const chats = released("chats");
  function save(name: string, { home, git }: Awaited<ReturnType<typeof upgraded>>) {
    const folder = sha256(git("rev-parse", "--show-toplevel").trim()).slice(0, 16);
    writeFiles(home, { [`chats/${folder}/old.json`]: JSON.stringify(chats[name]) });
  }

  test.each([
    ["branch", /without our client \(dismissed\).*The rate is too high/s],
    ["range", /without our client\n.*The rate is too high/s],
    ["pasted", /1\. .*price\.js:2 +The rate is too high/],
  ])("of the kind %s goes on with its findings, and the model with what was said", async (name, findings) => {
    const state = await upgraded();
    save(name, state);
    const stdout = await state.run(["chat", "--resume", ...state.model], "and who calls it?\n");
    expect(stdout).toMatch(findings);
    expect(stdout).toMatch(/The rate is set at price\.js:2.*A scripted answer/s);
    const { messages } = state.server.requests.at(-1)!;
    expect(messages).toContainEqual({ role: "assistant", content: chats[name].turns[0].answer });
  });

  test("about uncommitted work resumes with its findings, patch, dismissal and answer", async () => {
    const state = await upgraded(
      releasedRepo({ base: { "README.md": "Numbers\n" }, head: { "README.md": "More numbers\n" } }),
    );
    state.write({ "m.py": "def low(a, b):\n    return max(a, b)\n\n\ndef high(a, b):\n    return min(a, b)\n" });
    save("uncommitted", state);
    expect(await state.run(["chat", "--no-model", "--resume"], "fix 1\nyes\nrestore 2\n")).toMatch(
      /gives the smaller \(dismissed\).*It is wrong at m\.py:2.*Applied to m\.py.*Restored 2/s,
    );
  });
});

describe("evaluation runs", () => {
  test("are scored as they were, under their saved judgements", async () => {
    const { work, evaluate } = await upgraded();
    expect(await evaluate("compare", "plain", "ours", "--html", "page.html")).toMatchObject(printed.compare);
    expect(readFileSync(join(work, "page.html"), "utf8")).toMatch(/The rate is too high.*const rate = 120/s);
  });

  test("resume with no request, also from the saved replies of a case that had not ended", async () => {
    const { scratch, work, server, model, evaluate } = await upgraded();
    const flags = ["--dataset", work, "--repos", scratch, ...model, "--trust-model"];
    const [plain, ours] = printed.compare.scores;
    rmSync(join(work, "plain/results"), { recursive: true });
    const [again] = (await evaluate("aacr", "--out", "plain", "--system", "one-prompt", ...flags)).scores;
    expect(again).toMatchObject({ counts: plain.counts, judged: plain.judged });
    expect((await evaluate("aacr", "--out", "ours", ...flags)).scores[0].figures).toMatchObject(ours.figures);
    const { claims } = await evaluate("filter", "--out", "filter", "--claims", "dataset", ...flags);
    expect(claims).toEqual(printed.filter.claims);
    expect(server.requests).toEqual([]);
  });

  test("of generated cases keep their cases and results", async () => {
    const { evaluate } = await upgraded();
    const flags = ["--cases", "cases", "--kinds", "meaning,replay", "--count", "1", "--no-model"];
    expect(await evaluate("breakage", "--out", "breakage", ...flags)).toMatchObject(printed.breakage);
  });

  test.runIf(installed("cppcheck"))("of hunks keep theirs", async () => {
    const { work, server, model, run } = await upgraded();
    const flags = ["--out", join(work, "hunks"), "--hunks", "1", "--variant", "full", ...model];
    // That version spaced the rule under the headings, which Markdown shows alike.
    const table = printed.hunks.replaceAll(" --- ", "---");
    expect([await run(["eval", "hunks", ...flags]), server.requests]).toEqual([table, []]);
  });
});

describe("the cache", () => {
  const { schema, ...tables } = released("cache");

  /** As if its last entry had just been written. */
  function writeCache(home: string) {
    const age = Date.now() - Math.max(...tables.cache_entries.map(({ used_at }) => used_at));
    mkdirSync(join(home, "cache"), { recursive: true });
    const db = new Database(join(home, "cache/cache.db"));
    db.exec(schema.join(";"));
    for (const [table, rows] of Object.entries<object[]>(tables)) {
      for (const values of rows.map(Object.values))
        db.prepare(`insert into ${table} values (${values.map(() => "?")})`).run(values);
    }
    db.prepare("update cache_entries set used_at = used_at + ?, expires_at = expires_at + ?").run([age, age]);
    db.close();
  }

  test("is listed as it was, keeps every entry through a review, and is cleared by part", async () => {
    const { home, model, run } = await upgraded();
    writeCache(home);
    const parts = async () => JSON.parse(await run(["cache", "--json"]));
    expect(await parts()).toEqual(printed.cache);

    await run(["review", "price.js", "--no-run", ...model]);
    const caches = await openCaches({ home });
    onTestFinished(caches.close);
    for (const { kind, key, value } of tables.cache_entries)
      expect(await caches.store.get(kind, key)).toEqual(JSON.parse(value));

    const others = (await parts()).filter(({ name }) => name !== "judgement");
    expect(await run(["cache", "clear", "judgement"])).toContain("Cleared 4 entries");
    expect(await parts()).toEqual(others);
  });

  test("spares the judge what it has judged", async () => {
    const { home, work, server, evaluate } = await upgraded();
    writeCache(home);
    for (const run of ["plain", "ours"]) rmSync(join(work, run, "judgements"), { recursive: true });
    expect(await evaluate("compare", "plain", "ours", "--judge-url", server.url)).toMatchObject(printed.compare);
    expect(server.requests).toEqual([]);
  });
});
