import { expect, onTestFinished, test, vi } from "vitest";
import { openChange } from "../../mcp-servers/repo/index.js";
import { operatorConfigSchema } from "../../policies/index.js";
import { memoryStore } from "../../testing/memory-store.js";
import { repoWithBranch } from "../../testing/repo.js";
import { reviewerReply } from "../../testing/reviewer.js";
import { scriptedModel } from "../../testing/scripted-model.js";
import { checkAnswer, checkCaseOf } from "../model/testing/check-answer.js";
import { reviewChange } from "../run.js";

const padding = (count) => Array.from({ length: count }, (_, i) => `pad_${i} = ${i}\n`).join("");
const rate = (value, above = 0) => `${"\n".repeat(above)}${padding(20)}\ndef tax_rate():\n    return ${value}\n`;
const bill = (factor, above = 0) =>
  `from rates import tax_rate\n${"\n".repeat(above)}\ndef bill(net):\n    rate = tax_rate()\n    return net * rate / ${factor}\n`;

function reviewer(repo, script) {
  const store = memoryStore();
  return async ({ source = { base: "main", head: "topic" }, info, ...more }: any = {}) => {
    const change = await openChange({ repo: repo.dir, ...source });
    const model = scriptedModel(script, info);
    const review = await reviewChange(change, {
      operator: operatorConfigSchema.parse({}),
      model,
      store,
      ...more,
    }).finally(() => change.close());
    return {
      review,
      questions: model.requests.flatMap(({ messages }) => (checkCaseOf(messages) ? [] : messages.at(-1).content)),
    };
  };
}

function readsTheCaller(request) {
  const line = Number(request.messages.at(-1).content.match(/bill\.py:(\d+) in/)?.[1]);
  if (line) return { findings: [], calls: [{ tool: "read_file", path: "bill.py", from: line, to: line + 1 }] };
  return reviewerReply(request, [{ path: "rates.py", on: "return 0.2", title: "No longer a percentage" }]);
}

test("the same change again and a rebase make no model call, and the finding moves with its line", async () => {
  const repo = repoWithBranch({ "rates.py": rate(20), "bill.py": bill(100) }, { "rates.py": rate(0.2) });
  const run = reviewer(repo, readsTheCaller);
  const first = await run();
  expect(first.questions.join()).toContain("net * rate / 100");
  expect((await run()).questions).toEqual([]);

  repo.git("checkout", "-q", "main");
  repo.commit({ "rates.py": rate(20, 7), "bill.py": bill(100, 11) });
  repo.git("rebase", "-q", "main", "topic");
  const rebased = await run();
  expect(rebased.questions).toEqual([]);
  const [before] = first.review.findings;
  expect(rebased.review.findings).toMatchObject([{ fromLine: before.fromLine + 7, fingerprint: before.fingerprint }]);
});

test("code is read again when what the model looked up for it changed, even by one digit", async () => {
  const repo = repoWithBranch({ "rates.py": rate(20), "bill.py": bill(100) }, { "rates.py": rate(0.2) });
  const run = reviewer(repo, readsTheCaller);
  await run();
  repo.git("checkout", "-q", "main");
  repo.commit({ "bill.py": bill(1) });
  repo.git("rebase", "-q", "main", "topic");
  expect((await run()).questions.join()).toContain("net * rate / 1\n");
});

const notes = (i, word = "first") =>
  Array.from({ length: 60 }, (_, line) => `${line ? "more" : word} words of part ${i}, line ${line}\n`).join("");
const tenUnits = () =>
  repoWithBranch(
    { ".proofmark/config.json": '{"limits":{"unitTokens":1000}}' },
    Object.fromEntries(Array.from({ length: 10 }, (_, i) => [`part${i}.txt`, notes(i)])),
  );
const filesRead = (questions) =>
  questions
    .filter((question) => !question.includes("where the parts meet"))
    .flatMap((question) => question.match(/(?<=^## )\S+/gm) ?? []);

test("a push pays for the one unit that it touches", async () => {
  const repo = tenUnits();
  const run = reviewer(repo, (request) => reviewerReply(request));
  expect(filesRead((await run()).questions)).toHaveLength(10);
  repo.commit({ "part4.txt": notes(4, "other") }, "Reword a part");
  expect(filesRead((await run()).questions)).toEqual(["part4.txt"]);
});

test("an interrupted review says so, and the next one reads only the rest", async () => {
  const controller = new AbortController();
  const run = reviewer(tenUnits(), (request) => reviewerReply(request));
  const onEvent = (event) => event.type === "progress" && event.done / event.total > 0.35 && controller.abort();
  const { review } = await run({ signal: controller.signal, onEvent });
  expect(review).toMatchObject({ status: "incomplete", failures: ["the review was interrupted"] });
  const unread = review.coverage.files.filter(({ status }) => status === "unreviewed").map(({ path }) => path);
  expect(unread).toHaveLength(6);
  const resumed = await run();
  expect(filesRead(resumed.questions).sort()).toEqual(unread);
  expect(resumed.review.status).toBe("complete");
});

const sixFiles = (word) =>
  Object.fromEntries([0, 1, 2, 3, 4, 5].map((i) => [`part${i}.txt`, notes(i, i === 2 ? word : "first")]));
const onFirstWords = [{ path: "part4.txt", on: "first words", title: "A fault" }];

test("an edit to a change of one unit pays for its own file, and committing it for nothing", async () => {
  const repo = repoWithBranch({ "a.txt": "a\n" }, { "a.txt": "b\n" });
  const run = reviewer(repo, (request) => reviewerReply(request, onFirstWords));
  const source = {};
  repo.write(sixFiles("frist"));
  const first = await run({ source });
  expect(filesRead(first.questions)).toHaveLength(7);

  repo.write(sixFiles("first"));
  const edited = await run({ source });
  expect(filesRead(edited.questions)).toEqual(["part2.txt"]);
  expect(edited.review.findings).toEqual(first.review.findings);
  expect(edited.review.walkthrough).toEqual(first.review.walkthrough);

  repo.commit({}, "Add six parts");
  const committed = await run({ source });
  expect(committed.questions).toEqual([]);
  expect(committed.review).toMatchObject({ status: "complete", findings: first.review.findings });
  // A description that a person gives is weighed, though.
  expect((await run({ source: { title: "Remove six parts" } })).questions).toEqual([
    expect.stringContaining("Remove six parts"),
  ]);
});

test.each([
  ["no", 0],
  ["maybe", 1],
])(
  "a finding that an edit elsewhere could mend is asked about once, and after %j, %i is left",
  async (verdict, left) => {
    const repo = repoWithBranch({ "a.txt": "a\n" }, { "use.txt": "send_mail(user)\n", "far.txt": "far\n" });
    const run = reviewer(repo, (request) =>
      request.messages.at(-1).content.includes("before the last edit")
        ? { verdicts: [verdict] }
        : reviewerReply(request, [{ path: "use.txt", on: "send_mail", title: "`send_mail` is missing" }]),
    );
    await run();
    repo.commit({ "mail.txt": "define send_mail\n" });
    const { questions, review } = await run();
    expect([filesRead(questions), review.findings.length]).toEqual([["mail.txt"], left]);
    expect(await run()).toMatchObject({ questions: [], review: { findings: review.findings } });
  },
);

test("a finding outlives an edit beside it, though the model would not find it again, but not the mending of its line", async () => {
  const code = (first, second) => `${first}\nopen door\n${padding(12)}${second}\n${notes(1)}`;
  const repo = repoWithBranch({}, { "a.txt": code("frist", "leave"), "b.txt": "b\n" });
  let claims = [{ path: "a.txt", on: "open door", title: "The door is left open" }];
  const run = reviewer(repo, (request) => reviewerReply(request, claims));
  await run();
  claims = [];
  repo.commit({ "a.txt": code("\nfirst", "open door") });
  expect((await run()).review.findings).toMatchObject([{ fromLine: 3 }]);
  repo.commit({ "a.txt": code("\nfirst", "open door").replace("open door", "shut door") });
  expect((await run()).review.findings).toEqual([]);
});

test("findings hold through a run of edits to the lines that they cite, and the commit after them is free", async () => {
  const files = (one, two) => ({
    "a.txt": `${one}\nopen door\n${padding(4)}`,
    "b.txt": `${two}\nlock\n${padding(4)}`,
    "c.txt": "c\n",
  });
  const repo = repoWithBranch({}, files("one", "two"));
  let claims = [
    { path: "a.txt", on: "open door", title: "The door is left open", evidence: [{ file: "b.txt", from: 2, to: 2 }] },
    { path: "b.txt", on: "two", title: "The lock has no key", evidence: [{ file: "a.txt", from: 2, to: 2 }] },
  ];
  const run = reviewer(repo, (request) => reviewerReply(request, claims));
  await run();
  claims = [];
  const titlesAfter = async (edit) => {
    repo.commit(edit, "Edit");
    return (await run()).review.findings.map(({ title }) => title);
  };
  expect(await titlesAfter(files("One", "two"))).toHaveLength(2);
  expect(await titlesAfter(files("One", "Two"))).toEqual(["The door is left open"]);
  repo.commit({}, "Say more");
  expect(await run()).toMatchObject({ questions: [], review: { findings: [{ title: "The door is left open" }] } });
});

test("what one model answered is not replayed for another that passes behind the same name", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  let sound = false;
  const claims = [{ path: "rates.py", on: "return 0.2", title: "No longer a percentage" }];
  const run = reviewer(repoWithBranch({ "rates.py": rate(20) }, { "rates.py": rate(0.2) }), (request) =>
    sound ? reviewerReply(request, claims) : (checkAnswer(request.messages, false) ?? reviewerReply(request)),
  );
  const info = { pinned: false };
  expect((await run({ info })).review.status).toBe("unconfirmed");
  expect((await run({ info, trustModel: true })).review.verdict).toBe("approve");
  sound = true;
  vi.setSystemTime(Date.now() + 25 * 3600_000);
  for (const trustModel of [false, true]) expect((await run({ info, trustModel })).review.findings).toHaveLength(1);
});

const unguarded = ["a.txt", "b.txt"].map((path) => ({ path, on: "open door", title: "The door is left open" }));
const findsDoors = (request) => reviewerReply(request, unguarded);

test("when one place of a finding is fixed, the other is still reported", async () => {
  const repo = repoWithBranch({}, { "a.txt": "open door 1\n", "b.txt": "open door 2\n", "c.txt": "c\n" });
  const run = reviewer(repo, findsDoors);
  expect((await run()).review.findings).toMatchObject([{ evidence: [{}, {}] }]);
  repo.commit({ "a.txt": "shut door\n" });
  expect((await run()).review.findings).toMatchObject([{ path: "b.txt" }]);
  repo.commit({}, "Say more");
  expect(await run()).toMatchObject({ questions: [], review: { findings: [{ path: "b.txt" }] } });
});

test("a dismissed finding does not hide the same fault in a new place", async () => {
  const repo = repoWithBranch({}, { "a.txt": "open door 1\n" });
  const run = reviewer(repo, findsDoors);
  const dismissals = (await run()).review.findings.map(({ fingerprint }) => ({
    fingerprint,
    reason: "Meant",
    by: "lead",
  }));
  repo.commit({ "b.txt": "open door 2\n" });
  expect((await run({ dismissals })).review).toMatchObject({
    findings: [{ path: "b.txt" }],
    suppressed: [{ path: "a.txt" }],
  });
});

test("code is read again when an edit that was read with it is taken back", async () => {
  const repo = repoWithBranch({ "guard.txt": "none\n" }, { "a.txt": "open door\n", "guard.txt": "a guard for all\n" });
  const run = reviewer(repo, (request) =>
    request.messages[1]?.content.includes("guard for all") ? reviewerReply(request) : findsDoors(request),
  );
  expect((await run()).review.verdict).toBe("approve");
  repo.commit({ "guard.txt": "none\n" });
  expect((await run()).review.findings).toMatchObject([{ path: "a.txt" }]);
});
