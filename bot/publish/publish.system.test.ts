import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import type { Review } from "../../agent/review/index.js";
import { changeBetween, memorySnapshot, openChange } from "../../mcp-servers/repo/index.js";
import { type Finding, loadPolicy } from "../../policies/index.js";
import type { Files } from "../../testing/repo.js";
import { defaultCommentLimits } from "../config.js";
import { lineOf, openForge } from "../forges/index.js";
import { marksIn, pageOf, readPage } from "../page.js";
import { reconcile } from "../reconcile.js";
import { ownNotes } from "../testing/bot.js";
import { startFakeForge } from "../testing/fake-forge.js";
import { findingAt, numbered, reviewOf } from "../testing/samples.js";
import { anchorOf } from "./anchor.js";
import { reviewedOf, shippedRules, standingOf } from "./index.js";
import { withoutAddresses } from "./private.js";
import { ruleUrls } from "./rule-links.js";

const at = (fromLine: number, toLine = fromLine, more = {}, path = "a.txt") =>
  findingAt({ path, fromLine, toLine }, more);
/** Its hunks cover lines 2 to 9 and 27 to 33. */
const edited = numbered(60).replace("line 5\nline 6\n", "same\nsame\n").replace("line 30\n", "thirty\n");

async function begin(type: "github" | "gitlab", head: Files = { "a.txt": edited }) {
  const stage = await startFakeForge(type);
  onTestFinished(stage.stop);
  await stage.land({ "a.txt": numbered(60), "caller.txt": numbered(9, "call") });
  const number = await stage.open(head);
  const forge = await openForge(stage.address);
  async function publish(
    findings: Finding[],
    more: Partial<Review> = {},
    limits = defaultCommentLimits,
    lacksReport = false,
  ) {
    const pull = await forge.pull(number);
    const change = await openChange({ repo: stage.world.repo.dir, base: "main", head: pull.head });
    const review = reviewOf(
      pull.head,
      change.files.map(({ path }) => path),
      { findings, ...more },
    );
    const policy = await loadPolicy(change.policyFiles);
    const earlier = marksIn(await readPage(forge, pull));
    const reviewed = {
      ...(await reviewedOf(review, { change, tip: "tip", clone: "" }, { forge, policy, earlier })),
      lacksReport,
    };
    await change.close();
    const settings = { mode: "enforcing", comments: limits, pushFixes: true };
    const facts = { pull, settings, progress: { kind: "reviewed", reviewed, awaited: [] }, replies: {}, syntax: forge };
    const peers = { forge, enforcing: true, standingOf: async () => undefined };
    const run = async () => reconcile(peers, { ...facts, page: await readPage(forge, pull) });
    const { placement, statusError } = await run();
    // The same facts call for nothing more.
    stage.world.calls.length = 0;
    await run();
    expect([statusError, stage.world.calls.filter((call) => !/^GET|graphql/.test(call))]).toEqual([undefined, []]);
    expect(ownNotes(stage, number, "summary")).toHaveLength(1);
    return { ...placement, withheld: Object.values(placement.withheld) };
  }
  const threads = () => ownNotes(stage, number, "finding");
  const lines = () => threads().map(({ place }) => place.line ?? place.new_line);
  return { stage, number, publish, threads, lines, summary: () => ownNotes(stage, number, "summary")[0]!.body };
}

describe.each(["github", "gitlab"] as const)("anchoring on %s", (type) => {
  it("lands each finding in place or in the summary", async () => {
    const { publish, lines, threads, summary } = await begin(type);
    const caller = at(3, 3, {}, "caller.txt");
    caller.evidence.push({ path: "a.txt", fromLine: 30, toLine: 30, quote: "thirty" });
    const { withheld } = await publish([
      at(50, 50, { title: "Far from any hunk" }),
      at(6, 30, { suggestion: "both" }),
      at(3),
      at(6, 6, { quote: "same", suggestion: "a ``` b" }),
      caller,
    ]);
    expect([lines(), withheld]).toEqual([[9, 3, 6, 30], ["outside the diff"]]);
    expect(summary()).toMatch(/Far from any hunk.*outside the diff/);
    const [across, , exact, moved] = threads().map(({ body }) => body);
    expect(across).not.toContain("```suggestion");
    expect(exact).toContain(`\`\`\`\`suggestion${type === "gitlab" ? ":-0+0" : ""}\na \`\`\` b\n\`\`\`\``);
    expect(moved).toContain("caller.txt#L3)");
  });

  it("loses no other comment to one refusal", async () => {
    const { stage, publish, lines } = await begin(type, { "a.txt": edited, "b.txt": "b\n" });
    stage.world.refusedPath = "b.txt";
    const { withheld } = await publish([at(5), at(1, 1, {}, "b.txt"), at(30)]);
    expect([lines(), withheld]).toEqual([[5, 30], ["refused by the forge"]]);
  });
});

describe("repeats", () => {
  it("keeps one thread through rewording, a new range, a rebase, a rename and a long page", async () => {
    const { stage, number, publish, threads } = await begin("github");
    for (let count = 0; count < 120; count++)
      stage.world.add(stage.at(number), { author: "rex", body: "Hm", place: {} });
    await publish([at(5, 6, { quote: "first statement\nsecond statement" })]);
    await publish([at(6, 6, { quote: "second statement", title: "Put another way" })]);

    await stage.land({ "a.txt": `top\n${numbered(60)}` });
    stage.world.repo.git("rebase", "-q", "main", "topic-1");
    await stage.push(number, { "a.txt": null, "b.txt": `top\n${edited}` });
    const { posted } = await publish([at(6, 7, { quote: "first statement\nsecond statement" }, "b.txt")]);
    expect([threads().length, posted]).toMatchObject([1, [{ state: "open" }]]);
  });

  it("does not take a copied marker for its own", async () => {
    const { stage, number, publish, threads } = await begin("github");
    await publish([at(5)]);
    threads()[0]!.author = "guy";
    await publish([at(5, 5, { source: "rule" })]);
    expect([threads().length, stage.at(number).notes.length]).toEqual([1, 3]);
  });

  it("opens no thread for a new claim about code that it has read before", async () => {
    const { stage, number, publish, lines } = await begin("github");
    await publish([]);
    await stage.push(number, { "a.txt": edited.replace("thirty", "30") });
    const { withheld } = await publish([at(5), at(30)]);
    expect([lines(), withheld]).toEqual([[30], ["on code that was reviewed before"]]);
  });

  it("calls a finding addressed only when its code changed and the review was complete", async () => {
    const { stage, number, publish, threads } = await begin("github");
    const state = async (...args: Parameters<typeof publish>) => (await publish(...args)).posted[0]!.state;
    await publish([at(5)]);
    expect(await state([])).toBe("open");
    await stage.push(number, { "a.txt": edited.replace("same", "other") });
    expect(await state([], { status: "incomplete" })).toBe("open");
    expect(await state([], { status: "unconfirmed" })).toBe("open");
    expect(await state([])).toBe("addressed");
    expect([await state([at(5)]), threads()[0]!.body.includes("Addressed")]).toEqual(["open", false]);
  });

  const fresh = numbered(100, "new");
  it.each([
    ["an edit far down its file", "open", { "new.txt": `${fresh}end\n` }],
    ["a rename", "open", { "new.txt": null, "moved.txt": fresh }],
    ["an edit amid its lines", "addressed", { "new.txt": fresh.replace("new 15\n", "mended\n") }],
    ["a guard above it", "addressed", { "new.txt": fresh.replace("new 9\n", "guard\nnew 9\n") }],
    ["its file's removal", "addressed", { "new.txt": null, "a.txt": edited }],
  ])("after %s, takes an overlooked finding in a new file as %s", async (_, state, files) => {
    const { stage, number, publish } = await begin("github", { "new.txt": fresh });
    await publish([at(10, 20, {}, "new.txt")]);
    await stage.push(number, files);
    expect((await publish([])).posted).toMatchObject([{ state }]);
  });

  it("takes no edit for a fix that the finding has outlived", async () => {
    const { stage, number, publish } = await begin("github");
    await publish([at(5)]);
    await stage.push(number, { "a.txt": edited.replace("same", "other") });
    await publish([at(5)]);
    expect((await publish([])).posted).toMatchObject([{ state: "open" }]);
  });

  it("calls no lead addressed that the model merely drops, and no analyzer's finding without its report", async () => {
    const { publish, summary } = await begin("github");
    await publish([
      at(5, 5, { ruleId: "certain" }),
      at(6, 6, { ruleId: "lead", confidence: 0.9 }),
      at(30, 30, { ruleId: "NULL_RETURNS", source: "analyzer" }),
    ]);
    const states = async (lacksReport: boolean) =>
      (await publish([], {}, defaultCommentLimits, lacksReport)).posted.map(({ state }) => state);
    expect(await states(true)).toEqual(["addressed", "open", "open"]);
    expect(await states(false)).toEqual(["addressed", "open", "addressed"]);
    expect(summary()).toMatch(/not known to be fixed:\*\* \[thread\]\([^)]*\)\n/);
  });

  it("calls nothing addressed that only a run or a build can find, until one has taken place", async () => {
    const { publish } = await begin("github");
    const ids = ["run/test-fails", "run/call-breaks", "build-error", "cross-file/type-error"];
    await publish(ids.map((ruleId, index) => at(5 + index, 5 + index, { ruleId })));
    const open = async (more) =>
      (await publish([], more)).posted.flatMap(({ state, ruleId }) => (state === "open" ? ruleId : []));
    expect(await open({ build: undefined })).toEqual(ids);
    expect(await open({ build: { status: "environment-error" } })).toEqual(ids.slice(0, 3));
    expect(await open({ build: { status: "passed" } })).toEqual(ids.slice(0, 2));
    expect(await open({ ranInFull: true })).toEqual([]);
  });

  it("calls a failing test addressed once that test has passed", async () => {
    const { publish } = await begin("github");
    await publish([
      at(5, 5, {
        ruleId: "run/test-fails",
        proof: { script: "Run t.py\nTest: one", after: "fails", runs: ["t.py::1"] },
      }),
    ]);
    expect((await publish([], { ran: ["t.py::"], ranInFull: true })).posted).toMatchObject([{ state: "open" }]);
    expect((await publish([], { ran: ["t.py::", "t.py::1"] })).posted).toMatchObject([{ state: "addressed" }]);
  });

  it("waits also for a test that began to fail after the comment was posted", async () => {
    const { publish } = await begin("github");
    const failing = (...runs) =>
      at(5, 5, { ruleId: "run/test-fails", proof: { script: "Run t.py", after: "fails", runs } });
    const passing = async (...passed) => (await publish([], { ran: ["t.py::", ...passed], ranInFull: true })).posted;
    await publish([failing("t.py::1")]);
    await publish([failing("t.py::2")]);
    expect(await passing("t.py::1")).toMatchObject([{ state: "open" }]);
    expect(await passing("t.py::2")).toMatchObject([{ state: "open" }]);
    expect(await passing("t.py::1", "t.py::2")).toMatchObject([{ state: "addressed" }]);
  });

  it("calls nothing addressed in a file that its check passed over", async () => {
    const { publish } = await begin("github");
    const finding = at(5, 5, { source: "analyzer", ruleId: "SC2086" });
    await publish([finding]);
    const unchecked = [{ source: "analyzer", paths: [finding.path] }];
    expect((await publish([], { unchecked })).posted).toMatchObject([{ state: "open" }]);
    expect((await publish([])).posted).toMatchObject([{ state: "addressed" }]);
  });

  it("gives a security finding its own thread on the line of an older one", async () => {
    const { stage, number, publish, lines } = await begin("github");
    await publish([at(5)]);
    await stage.push(number, { "a.txt": edited.replace("same", "other") });
    for (const category of ["security", "security", "defect"]) await publish([at(5, 5, { category })]);
    expect(lines()).toEqual([5, 5]);
  });

  it("groups a rule, and holds to the floor and the cap on every run", async () => {
    const { publish, lines, threads } = await begin("github");
    const findings = [
      at(5, 5, { ruleId: "r" }),
      at(6, 6, { ruleId: "r" }),
      at(7),
      at(8),
      at(9, 9, { severity: "low" }),
    ];
    for (const _run of [1, 2]) {
      const { withheld } = await publish(findings, { status: "incomplete" }, { max: 2, floor: "medium" });
      expect([lines(), withheld]).toEqual([
        [5, 7],
        ["over the cap", "below the severity floor"],
      ]);
    }
    expect(threads()[0]!.body).toMatch(/applies at[\s\S]*a\.txt:6/);
  });

  it("marks each place of a shared thread as it is fixed, or comes back", async () => {
    const { publish, threads } = await begin("github");
    const [a, b, c] = [5, 6, 30].map((line) => at(line, line, { ruleId: "r" }));
    const marksAfter = async (...findings: Finding[]) => {
      await publish(findings);
      return threads()[0]!.body.match(/^> .*|^- .*?\d+\]/gm);
    };
    await publish([a, b, c]);
    expect(await marksAfter(b)).toEqual([
      "> **Still open: 1 of 3 places.**",
      "- **Fixed:** [a.txt:5]",
      "- [a.txt:6]",
      "- **Fixed:** [a.txt:30]",
    ]);
    expect(await marksAfter(a, b, c)).toEqual(["- [a.txt:5]", "- [a.txt:6]", "- [a.txt:30]"]);
    expect((await marksAfter())![0]).toContain("Addressed");
  });
});

it("says first what blocks the merge and what to do, then what was waived, then what the change does", async () => {
  const { stage, publish, summary } = await begin("github");
  const waiver = { kind: "dismissal", owner: "rex", rationale: `A fixture 🙂 ${"and more ".repeat(30)}` };
  await publish([at(5), at(30, 30, { severity: "medium" })], {
    suppressed: [at(6, 6, { waiver })],
    unconfirmed: [at(7, 7, { title: "A guess" })],
    walkthrough: [{ paths: ["a.txt"], text: "Tells @all." }],
    behaviour: [
      { path: "a.txt", symbol: "f", call: "shipping_cents(5000)", before: "returned 0", after: "returns 490" },
    ],
  });
  expect(summary().split("\n")[1]).toBe("## Proofmark: 1 finding blocks the merge");
  expect(summary()).toMatch(
    /Push a fix.*ask a reviewer.*a.txt:5.*Other findings.*a.txt:30.*Dismissed by `rex`: A fixture.*Tells @\u200ball.*`shipping_cents\(5000\)` returned 0, and now returns 490\./s,
  );
  expect(summary()).not.toContain("A guess");
  expect(stage.world.statuses.at(-1)).toMatchObject({
    description: expect.stringMatching(/^1 finding to fix before the merge. 1 waived by rex: A fixture and.*…$/),
    target_url: expect.stringMatching(/pull\/1#comment-\d+$/),
  });
});

it("shows a proof and a tool's page as text, and offers no part of a fix that spans files", async () => {
  const { publish, threads } = await begin("github");
  const edits = [{ path: "caller.txt", fromLine: 1, toLine: 1, quote: "call 1", replacement: "call one" }];
  const proof = { script: "f(0)", before: "1", after: "``` @all" };
  await publish([
    at(5, 5, { suggestion: "new", edits, proof, checked: ["parses"], tool: "ruff", helpUrl: "https://x.test/a" }),
  ]);
  const [{ body }] = threads();
  expect(body).toMatch(
    /from `ruff` · `https:\/\/x.test\/a`.*````\n``` @all\n````.*Patch\*\* \(checked: parses\).*\+new.*\+call one.*@proofmark fix \w{16}/s,
  );
  expect(body).not.toContain("```suggestion");
});

it.each([
  "cannot reach http://gpu1.corp:8080/v1: connect ECONNREFUSED 10.1.2.3:8080",
  "cannot reach the model: getaddrinfo ENOTFOUND gpu1.corp",
  "connect EHOSTUNREACH fd00::10:8080",
  "cannot fetch https://git.corp/a.git: Could not resolve host: git.corp",
  "no answer from [fd00::10]:8080",
  "Host: gpu1.corp. is not in the cert's altnames: DNS:ml.corp, DNS:*.ml.corp",
  "no answer from gpu1.corp:8080",
  "upstream (corp-gpu:443) timed out",
  "the proxy at user@corp:3128 refused",
  "dial tcp: lookup gpu1.corp: no such host",
  "cannot load `/srv/corp/model.gguf`",
  "ENOSPC: no space left, open '/srv/corp/proofmark/cache.db'",
])("names no machine in %j", (message) => {
  expect(withoutAddresses(`${message} for src/a.ts:10.`)).toMatch(
    /^(?!.*(corp|10\.1|fd00|8080)).*address hidden.* for src\/a\.ts:10\.$/,
  );
});

it("keeps a file's line, a time and a model's tag", () => {
  const message = "price.js:12, pom.xml:230, lib/a.x:80 and a.x:10:5 at 12:30 with qwen2.5-coder:32b";
  expect(withoutAddresses(message)).toBe(message);
});

it("repeats no key that a server's error quotes", () => {
  const key = ["sk", "q7Zk2Lw9Xr4Tb8Nc1Vm6Hd3Js5Fy0PgAe2Ru"].join("-");
  expect(withoutAddresses(`401: the key ${key} is wrong`)).not.toContain(key);
});

it("keeps a huge review within the forge's limits", async () => {
  const { publish, summary, threads } = await begin("github");
  const long = "<".repeat(20_000);
  const findings = Array.from({ length: 500 }, (_, n) =>
    at(5, 5, {
      quote: `${n}${long}`,
      title: long,
      why: long,
      fix: long,
      disputed: long,
      ruleId: n % 2 ? "r" : undefined,
    }),
  );
  const files = Array.from({ length: 3000 }, (_, n) => ({
    path: `src/file-${n}.ts`,
    status: "unreviewed" as const,
    reason: "down",
  }));
  await publish(findings, { coverage: { files }, status: "incomplete", failures: ["down"] });
  expect(threads()).toHaveLength(15);
  expect(summary()).toMatch(/INCOMPLETE[\s\S]*more lines do not fit[\s\S]*0 of 3000 files/);
});

it("links a team's rule to its file, and a shipped one to the service", async () => {
  const forge = await openForge({ type: "github", url: "https://git.test", repository: "a/b" });
  const shipped = shippedRules()[0]!.id;
  const findings = ["ours", shipped, "a-linter"].map((ruleId) => at(1, 1, { ruleId }));
  const ruleFiles = [
    { path: ".proofmark/rules/a (b).yml", text: "# Ours.\nid: 'ours'\nlanguage: go\nrule: { pattern: a }\n" },
  ];
  expect(ruleUrls(findings, { forge, ruleFiles, tip: "tip", publicUrl: "https://bot.test" })).toEqual({
    ours: "https://git.test/a/b/blob/tip/.proofmark/rules/a%20%28b%29.yml#L2",
    [shipped]: `https://bot.test/rules/${shipped}`,
  });
});

it("passes only a complete review that awaits no report", () => {
  const standings = (more: Partial<Review>, awaited: string[] = []) =>
    ["advisory", "enforcing"].map((mode) => {
      const progress = { kind: "reviewed", reviewed: { review: reviewOf("h", [], more), failOn: "high" }, awaited };
      return standingOf({ pull: {}, page: pageOf("", []), settings: { mode }, progress });
    });
  const states = (...args: Parameters<typeof standings>) => standings(...args).map(({ state }) => state);
  expect(standings({ findings: [at(2), at(1, 1, { severity: "low" })] })[0].description).toBe(
    "2 findings, high at worst. Advisory only.",
  );
  expect(states({ findings: [at(1, 1, { severity: "medium" })] })).toEqual(["success", "success"]);
  expect(states({ findings: [at(1)] })).toEqual(["success", "failure"]);
  expect(states({ findings: [at(1)] }, ["lint"])).toEqual(["pending", "failure"]);
  expect(states({ status: "incomplete" })).toEqual(["error", "error"]);
  expect(states({ status: "unconfirmed" })).toEqual(["error", "error"]);
});

it("puts every anchor inside one hunk and inside the finding, and finds one for every added line", async () => {
  const edits = fc.array(fc.constantFrom(..."kkkkkkkkkkkkard"), { minLength: 1, maxLength: 60 });
  const line = fc.integer({ min: 1, max: 70 });
  const property = fc.asyncProperty(edits, line, fc.nat(25), fc.boolean(), async (steps, fromLine, more, onBase) => {
    const base = steps.flatMap((step, n) => (step === "a" ? [] : `old ${n}\n`));
    const head = steps.flatMap((step, n) => (step === "d" ? [] : `${step === "k" ? "old" : "new"} ${n}\n`));
    const snapshot = (id: string, lines: string[]) => memorySnapshot(id, new Map([["a", lines.join("")]]));
    const { files } = await changeBetween(snapshot("base", base), snapshot("head", head), ["a"]);
    const span = { path: "a", fromLine, toLine: fromLine + more, side: onBase ? ("base" as const) : undefined };
    const anchor = anchorOf(findingAt(span), files);
    const [own, other] = onBase ? [base, head] : [head, base];
    if (own.slice(fromLine - 1, span.toLine).some((text) => !other.includes(text))) expect(anchor).toBeDefined();
    if (!anchor) return;
    const [from, to] = [lineOf(anchor, anchor.first), lineOf(anchor, anchor.last)];
    const ranges = files[0]!.hunks.map((hunk) =>
      onBase ? [hunk.oldStart, hunk.oldLines] : [hunk.newStart, hunk.newLines],
    );
    expect(ranges.some(([start, count]) => start! <= from && to < start! + count!)).toBe(true);
    expect([fromLine <= from, from <= to, to <= span.toLine, own[to - 1]]).toEqual([
      true,
      true,
      true,
      `${anchor.last.text}\n`,
    ]);
  });
  await fc.assert(property, { seed: 7, numRuns: 200 });
});
