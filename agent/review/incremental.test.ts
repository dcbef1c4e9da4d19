import { expect, test } from "vitest";
import { openChange } from "../../mcp-servers/repo/index.js";
import { operatorConfigSchema } from "../../policies/index.js";
import { repoWithBranch } from "../../testing/repo.js";
import { reviewerReply } from "../../testing/reviewer.js";
import { scriptedModel } from "../../testing/scripted-model.js";
import { reviewChange } from "../run.js";

const padding = (count) => Array.from({ length: count }, (_, i) => `pad_${i} = ${i}\n`).join("");
const rate = (value, above = 0) => `${"\n".repeat(above)}${padding(20)}\ndef tax_rate():\n    return ${value}\n`;
const bill = (factor, above = 0) =>
  `from rates import tax_rate\n${"\n".repeat(above)}\ndef bill(net):\n    rate = tax_rate()\n    return net * rate / ${factor}\n`;

function reviewer(repo, script) {
  const entries = new Map();
  const store = {
    get: async (kind, key) => entries.get(kind + key),
    put: async (kind, key, value) => void entries.set(kind + key, JSON.parse(JSON.stringify(value))),
  };
  return async (more = {}) => {
    const change = await openChange({ repo: repo.dir, base: "main", head: "topic" });
    const model = scriptedModel(script);
    const review = await reviewChange(change, {
      operator: operatorConfigSchema.parse({}),
      model,
      store,
      ...more,
    }).finally(() => change.close());
    return { review, questions: model.requests.map(({ messages }) => messages.at(-1).content) };
  };
}

function readsTheCaller(request) {
  const line = Number(request.messages.at(-1).content.match(/bill\.py:(\d+) in/)?.[1]);
  if (line) return { findings: [], calls: [{ tool: "read_file", file: "bill.py", from: line, to: line + 1 }] };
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

test("a unit is asked again from the step whose evidence changed, even by one digit", async () => {
  const repo = repoWithBranch({ "rates.py": rate(20), "bill.py": bill(100) }, { "rates.py": rate(0.2) });
  const run = reviewer(repo, readsTheCaller);
  await run();
  repo.git("checkout", "-q", "main");
  repo.commit({ "bill.py": bill(1) });
  repo.git("rebase", "-q", "main", "topic");
  expect((await run()).questions[0]).toContain("net * rate / 1\n");
});

const notes = (i, word = "first") =>
  Array.from({ length: 60 }, (_, line) => `${line ? "more" : word} words of part ${i}, line ${line}\n`).join("");
const tenUnits = () =>
  repoWithBranch(
    { ".proofmark/config.json": '{"limits":{"unitTokens":1000}}' },
    Object.fromEntries(Array.from({ length: 10 }, (_, i) => [`part${i}.txt`, notes(i)])),
  );
const filesRead = (questions) => questions.flatMap((question) => question.match(/(?<=^## )\S+/gm) ?? []);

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
