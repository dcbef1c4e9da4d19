import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { proofmark } from "../testing/cli.js";
import { installed } from "../testing/installed.js";
import { startModelServer } from "../testing/model-server.js";
import { repoWithBranch, scratchFolder } from "../testing/repo.js";
import { reviewerReply } from "../testing/reviewer.js";
import { inTerminal } from "./testing/terminal.js";

const cart = `export function total(items) {
  debugger;
  return items.reduce((sum, item) => sum + item.cents, 0);
}

export function count(items) {
  debugger;
  return items.length + 1;
}
`;
const base = {
  "shop/prices.py": "def price(cents):\n    return cents / 100\n",
  "shop/receipt.py": "from shop.prices import price\n\n\ndef line(cents):\n    return price(cents)\n",
};
const head = { "shop/prices.py": "def price(cents, rate):\n    return cents * rate / 100\n" };
const claim = { path: "cart.js", on: "length + 1", title: "`count` gives one more than `items.length`" };

async function setUp() {
  const repo = repoWithBranch(base, head, "Convert prices");
  repo.git("config", "user.name", "Test");
  repo.git("config", "user.email", "test@example.com");
  repo.write({ "cart.js": cart });
  const home = scratchFolder();
  const run = (...args: string[]) => proofmark(args, { cwd: repo.dir, input: "", env: { PROOFMARK_HOME: home } });
  return { repo, home, run, read: (path: string) => readFileSync(join(repo.dir, path), "utf8") };
}

test.runIf(installed("tmux"))(
  "review, fix by number, dismiss, edit, review again, commit through the hook",
  async () => {
    const { repo, home, read } = await setUp();
    let release = () => {};
    const seen = new Promise<void>((resolve) => (release = resolve));
    const server = await startModelServer((request) => seen.then(() => reviewerReply(request, [claim])));
    onTestFinished(server.close);
    const { run, start, shows, screen } = inTerminal({ cwd: repo.dir, home, columns: 80 });
    const review = `proofmark review --model-url ${server.url} --trust-model --no-run`;
    await proofmark(["init", "--hook", "pre-commit"], { cwd: repo.dir });
    repo.git("add", "-A");

    // What programs prove is in sight while the model works, and gives way to the report.
    await start(review);
    await shows(/Found: high shop\/receipt\.py:5/);
    release();
    await shows(/\nexit 1 \$$/);
    const first = screen();
    expect(first).toMatch(/\nReview of topic against main \(1 commit and uncommitted work\)/);
    expect(first).not.toMatch(/Found:|Reading|Preparing|Needs a person/);
    const numberAt = (place: string) => new RegExp(`^(\\d+)\\. \\w+ +${place} `, "m").exec(first)![1];
    const [one, two, wrong] = ["cart.js:2", "cart.js:7", "cart.js:8"].map(numberAt);

    expect(await run(`proofmark fix ${one}`)).toMatch(/2 - +debugger;.*Applied.*exit 0/s);
    expect(await run(`proofmark fix ${two}`)).toMatch(/6 - +debugger;.*Applied.*exit 0/s);
    expect(read("cart.js")).toBe(cart.replaceAll("  debugger;\n", ""));
    expect(await run(`proofmark dismiss ${wrong} --reason 'the gift counts'`)).toMatch(/Dismissed cart\.js:8.*exit 0/s);

    repo.write({ "shop/receipt.py": base["shop/receipt.py"].replace("price(cents)", "price(cents, 1)") });
    const second = await run(review);
    expect(second).toMatch(/\nApproved .*1\swaived.*Since the last review: 3 fixed\..*exit 0/s);

    repo.write({ "shop/prices.py": head["shop/prices.py"].replace("rate)", "rate, tax)") });
    expect(await run("git add -A && git commit -qm Cart")).toMatch(/the staged changes.*shop\/receipt\.py:5.*exit 1/s);
    repo.write(head);
    expect(await run("git add -A && git commit -qm Cart")).toMatch(/\nNo findings in the staged changes.*exit 0/s);
    expect(repo.git("status", "--porcelain")).toBe("");
    expect(await run(review)).toMatch(/\nApproved topic against main \(2 commits\).*1\swaived.*exit 0/s);
  },
);

test("an untracked note hides no broken caller, and an empty change is no pass", async () => {
  const { repo, run } = await setUp();
  repo.write({ "cart.js": null, "notes.txt": "Call Ann\n" });
  const { stdout, exitCode } = await run("review", "--no-model", "--format", "line");
  expect([stdout, exitCode]).toEqual([expect.stringMatching(/^shop\/receipt\.py:5:5: high: .*`rate`/), 1]);
  expect((await run("review", "--no-model", "--uncommitted")).stdout).toBe(
    "No findings in the uncommitted work: 1 file, no model.\nLeft out: 1 commit of this branch.",
  );
  expect((await run("review", "--no-model", "main..main")).stdout).toMatch(/^Nothing was reviewed/);
});

test("a dismissal is listed, undone, shared with chat, and made a deviation", async () => {
  const { repo, home, run, read } = await setUp();
  const waived = async (env = { PROOFMARK_HOME: home }) => {
    const { stdout } = await proofmark(["review", "--no-model", "--format", "json"], { cwd: repo.dir, env });
    return JSON.parse(stdout).suppressed.map(({ path, waiver }) => `${path} ${waiver.kind}: ${waiver.rationale}`);
  };
  expect((await run("dismiss", "1", "--reason", "x")).stderr).toContain("run `proofmark review` first");
  await waived();
  expect(await run("dismiss", "1")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("--reason") });
  await run("dismiss", "1", "--reason", "Nobody calls it");
  await run("dismiss", "2", "--reason", "For now");
  expect((await run("fix", "--all", "--dry-run")).stdout.match(/^\d\./gm)).toEqual(["3."]);
  await run("dismiss", "--undo", "2");
  repo.commit({});
  expect(await waived()).toEqual(["shop/receipt.py dismissal: Nobody calls it"]);
  const chat = await proofmark(["chat", "--no-model"], {
    ...{ cwd: repo.dir, env: { PROOFMARK_HOME: home } },
    input: "review\ndismiss 1 in chat\nfix all\nyes\n",
  });
  expect(chat.stdout).not.toContain("receipt.py");
  expect(read("cart.js").match(/debugger/g)).toHaveLength(1);

  const { stdout: list } = await run("dismiss", "--list");
  expect(list).toMatch(/^\w{8} shop\/receipt\.py:5 .*Nobody calls it \(Test, .*cart\.js:2 .*in chat/s);
  repo.write({ ".proofmark/deviations.json": '// Ours\n{\n\t"deviations": []\n}\n' });
  for (const _twice of [1, 2]) await run("dismiss", "--deviation", list.slice(0, 8));
  expect(read(".proofmark/deviations.json")).toMatch(/^\/\/ Ours\n\{\n\t"deviations": \[\n\t\t\{[^{]*$/);
  repo.git("checkout", "-q", "--", "cart.js");
  repo.git("checkout", "-q", "main");
  repo.commit({});
  repo.git("checkout", "-q", "topic");
  expect(await waived({ PROOFMARK_HOME: scratchFolder() })).toEqual(["shop/receipt.py deviation: Nobody calls it"]);
});

test("a model that is not to be had holds back no patch that exists", async () => {
  const { run, read } = await setUp();
  await run("review", "--no-model");
  const { stdout, stderr, exitCode } = await run("fix", "1", "2", "--model", "missing.gguf");
  expect([stdout, stderr]).toEqual([
    expect.stringMatching(/By hand:.*Applied 2 /s),
    expect.stringContaining("missing.gguf"),
  ]);
  expect([read("cart.js"), exitCode]).toEqual([cart.replace("  debugger;\n", ""), 2]);
});

test("a review that is piped in wins over the remembered one", async () => {
  const { repo, home, run, read } = await setUp();
  const { stdout: input } = await run("review", "--no-model", "--format", "json", "cart.js");
  await run("review", "--no-model");
  await proofmark(["fix", "1"], { cwd: repo.dir, input, env: { PROOFMARK_HOME: home } });
  expect(read("cart.js")).toBe(cart.replace("  debugger;\n", ""));
});

test("fix --all leaves the patch of a lead that nobody confirmed", async () => {
  const rule = "id: old-get\nlanguage: python\ncertainty: lead\nrule: {pattern: get($A)}\nfix: fetch($A)\n";
  const code = "from web import fetch, get\n\nfetch(0)\nget(0)\n";
  const repo = repoWithBranch({ ".proofmark/rules/get.yml": rule, "a.py": code }, { "a.py": `${code}get(1)\n` });
  const options = { cwd: repo.dir, input: "", env: { PROOFMARK_HOME: scratchFolder() } };
  const textAfter = async (...args: string[]) => {
    await proofmark([...args, "--no-model"], options);
    return readFileSync(join(repo.dir, "a.py"), "utf8");
  };
  await textAfter("review");
  expect(await textAfter("fix", "--all")).toBe(`${code}get(1)\n`);
  expect(await textAfter("fix", "1")).toBe(`${code}fetch(1)\n`);
});

test.runIf(installed("tmux"))("fix asks before it writes a patch that the report only listed", async () => {
  const rule = "id: old-get\nlanguage: python\nseverity: low\nrule: {pattern: get($A)}\nfix: fetch($A)\n";
  const code = "from web import fetch, get\n\nfetch(0)\nget(0)\n";
  const more = "get(1)\nget(2)\nget(3)\nget(4)\n";
  const repo = repoWithBranch({ ".proofmark/rules/get.yml": rule, "a.py": code }, { "a.py": code + more });
  const { run, start, shows, keys } = inTerminal({ cwd: repo.dir, home: scratchFolder() });
  expect(await run("proofmark review --no-model")).toContain("has a patch");
  await start("proofmark fix 1 --no-model");
  await shows(/fetch\(1\).*Apply\?/s);
  keys("n");
  await shows(/Nothing was written/);
});
