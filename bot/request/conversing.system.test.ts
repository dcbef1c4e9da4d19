import { expect, it } from "vitest";
import { deviationFor, deviationsSchema } from "../../policies/index.js";
import { reviewerReply } from "../../testing/reviewer.js";
import { scriptedModel } from "../../testing/scripted-model.js";
import { parseCommand } from "../conversation/commands.js";
import { inertAnswer } from "../conversation/index.js";
import { readMarker } from "../marker.js";
import { startBot } from "../testing/bot.js";
import { claims, faulty, unguarded } from "../testing/shop.js";
import type { Person } from "../testing/stage.js";

const keys = ["q7Zk2Lw9Xr4Tb8Nc1Vm6Hd3Js5Fy0PgAe2Ru", "M4xT9bQ2wK7nR1cZ8vL5hD3sJ6yF0gPaU7eW"].map(
  (key) => `ghp_${key}`,
);

async function start(files: Record<string, string>, answer?: (question: any) => Promise<string>, repository = {}) {
  const found = [claims.discount, claims.refund, { ...claims.discount, path: "cart.js" }];
  // It agrees with any note that it is shown.
  const model = scriptedModel((request) =>
    request.messages.at(-1)!.content.includes("standing note") ? { answered: "yes" } : reviewerReply(request, found),
  );
  const bot = await startBot({ model, answer, repository: { mode: "enforcing", ...repository } });
  const number = await bot.forge.open(files);
  await bot.sync(number);
  /** In the first finding's thread. Returns the reply, if there is one. */
  async function say(who: Person, text: string, on = number) {
    const before = bot.replies(on).length;
    await bot.forge.say(on, who, text, bot.threads(on)[0] as any);
    await bot.sync(on);
    return bot.replies(on)[before];
  }
  return { ...bot, model, number, say };
}

it("keeps a dismissal across pushes and within its request, until a maintainer extends it", async () => {
  const { say, number, forge, model, ...bot } = await start(faulty);
  const calls = model.requests.length;
  expect(await say("guy", "@proofmark dismiss I say so")).toContain("only from people with write access");
  expect(await say("guy", "@proofmark dismiss I insist")).toBeUndefined();
  expect(await say("ada", "@proofmark dismiss nah")).toContain(
    "blocks the merge cannot be dismissed by the change's author",
  );
  expect(await say("rex", "@proofmark dimsiss it is fine")).toContain("If you meant `@proofmark dismiss`");
  expect(await say("rex", "@proofmark dismiss")).toContain("Please say why");
  expect(await bot.status(number)).toBe("failure");
  expect(await say("rex", "@proofmark dismiss discounts are negative")).toContain("Dismissed for this request");
  expect([await bot.status(number), model.requests.length]).toEqual(["success", calls]);
  expect(bot.threads(number)[0]!.body).toContain("> **Dismissed");
  expect(bot.shownOn(number)!.description).toBe("No open findings. 1 waived by rex: discounts are negative");
  expect(await say("max", "@proofmark dismiss me too")).toContain("dismissed already");

  await forge.push(number, { "price.js": `// Prices.\n\n${faulty["price.js"]}` });
  await bot.sync(number);
  expect([await bot.status(number), bot.threads(number).length]).toEqual(["success", 1]);

  const other = await forge.open({ "cart.js": faulty["price.js"].replace("discount;", "discounts;") });
  await bot.sync(other);
  const statusOfOther = () => bot.status(other);
  expect(await statusOfOther()).toBe("failure");
  const until = new Date(Date.now() + 30 * 86_400_000).toISOString().slice(0, 10);
  expect(await say("rex", `@proofmark extend until ${until}`)).toContain("Only a maintainer");
  expect(await say("max", "@proofmark extend until 2001-01-01")).toContain("Give its last day");
  const id = /dismissal `(\w+)`/.exec((await say("max", `@proofmark extend until ${until}`))!)![1];
  expect(await statusOfOther()).toBe("success");
  expect(await say("rex", "@proofmark dismissals", other)).toContain(`lookalikes until ${until}`);
  expect(await say("rex", `@proofmark undo ${id}`)).toContain("Only a maintainer");
  expect(await say("max", `@proofmark undo ${id}`)).toContain("Undone");
  expect(await statusOfOther()).toBe("failure");
  expect(bot.threads(other)[0]!.body).not.toContain("Dismissed");
});

it("lets only someone other than the author dismiss a security finding, and drafts a deviation", async () => {
  const { say, number, status, forge, sync, replies, events } = await start(unguarded);
  await say("rex", "Hm.");
  forge.at(number).notes.at(-1)!.body = "@proofmark dismiss as edited by the author";
  await sync(number);
  expect(replies(number)).toEqual([expect.stringContaining("post it as a new one")]);
  expect(await say("ada", "@proofmark dismiss trust me")).toContain("cannot be dismissed by the change's author");
  expect(await status(number)).toBe("failure");
  const draft = /```json\n([\s\S]*)\n```/.exec((await say("rex", "@proofmark dismiss checked upstream"))!)![1]!;
  const deviation = { path: "orders.js", function: "canRefund", rationale: "checked upstream", owner: "rex" };
  expect([JSON.parse(draft), await status(number)]).toMatchObject([{ deviations: [deviation] }, "success"]);
  const { deviations } = deviationsSchema.parse(JSON.parse(draft));
  const [{ data: finding }] = await events("finding");
  const waives = (more: object) => Boolean(deviationFor({ ...finding, ...more }, deviations, new Date()));
  expect([{}, { fingerprint: "another" }, { severity: "critical" }].map(waives)).toEqual([true, false, false]);
  expect(await say("rex", "@proofmark remember")).toContain("never waives a proven or security finding");
});

it("dismisses nothing in the bot's own name, or in place of another finding", async () => {
  const { say, number, status } = await start(faulty);
  expect(await say("reviewer-bot" as Person, "@proofmark dismiss as edited by the author")).toBeUndefined();
  expect(await say("rex", `@proofmark dismiss finding ${id}: a fixture`)).toContain("names another finding");
  expect(await status(number)).toBe("failure");
});

it("keeps a secret dismissed only while it is the same secret", async () => {
  const file = (key: string, top = "") => ({ "keys.js": `${top}export const token = "${key}";\n` });
  const { say, number, forge, sync, status } = await start(file(keys[0]));
  await say("rex", "@proofmark dismiss it was revoked");
  await forge.push(number, file(keys[0], "// Keys.\n"));
  await sync(number);
  expect(await status(number)).toBe("success");
  forge.world.repo.git("reset", "-q", "--hard", "main");
  await forge.push(number, file(keys[1]));
  await sync(number);
  expect(await status(number)).toBe("failure");
});

it("takes an author's dismissal only for as long as the settings allow it", async () => {
  const { say, number, ...bot } = await start(faulty, undefined, { authorMayDismiss: true });
  await say("ada", "@proofmark dismiss nah");
  expect(await say("ada", "@proofmark remember")).toContain("Only a reviewer");
  expect(bot.shownOn(number)).toMatchObject({ state: "success", description: expect.stringContaining("by ada: nah") });
  await bot.restart({ repository: { mode: "enforcing" } });
  await bot.idle();
  expect(await bot.status(number)).toBe("failure");
  await say("rex", "@proofmark dismiss she is right");
  expect(await bot.status(number)).toBe("success");
});

it("dismisses in a shared thread only what is named, and counts a dismissal that has no comment", async () => {
  const defaults = ["cart", "list"]
    .map((name) => `def ${name}(item, ${name}s=[]):\n    ${name}s.append(item)\n`)
    .join("\n\n");
  const { say, number, ...bot } = await start({ "cart.py": defaults });
  const ids = readMarker(bot.threads(number)[0]!.body).marks.map(({ fingerprint }) => fingerprint);
  expect(await say("rex", "@proofmark dismiss a cache")).toMatch(RegExp(`Which do you mean.*${ids.join(".*")}`, "s"));
  expect(await say("rex", `@proofmark dismiss ${ids[1].slice(1)} a cache`)).toContain("no finding");
  await say("rex", `@proofmark dismiss ${ids[1]} a cache`);
  expect((await bot.events("dismissed")).map(({ finding }) => finding)).toEqual([ids[1]]);

  await bot.restart({ repository: { comments: { max: 0 } } });
  const other = await bot.forge.open(faulty);
  await bot.sync(other);
  await say("rex", `@proofmark dismiss ${/`(\w{16})` \|/.exec(bot.summary(other)!)![1]} fine`, other);
  expect([bot.threads(other), (await bot.events("dismissed")).length]).toEqual([[], 2]);
});

it("keeps a reviewer's reason as a note, which waives only the model's findings, where it applies", async () => {
  const { say, number, forge, model, ...bot } = await start(faulty);
  expect(await say("rex", "@proofmark remember")).toContain("from a reviewer's dismissal");
  await say("rex", "@proofmark dismiss discounts are negative");
  expect(await say("rex", "@proofmark remember for p*r*i*c*e*.js")).toContain("too complex");
  const id = /note `(\w+)`/.exec((await say("rex", "@proofmark remember for {price,orders}.js"))!)![1];

  const [cart, python] = [
    { "cart.js": `// Carts.\n${faulty["price.js"].replace("discounted", "total")}` },
    { "price.py": "def a(b=[]):\n    b.append(1)\n" },
  ];
  const [same, others] = [
    await forge.open({ "price.js": `// Prices.\n${faulty["price.js"]}` }),
    await forge.open({ ...cart, ...unguarded, ...python }),
  ];
  await Promise.all([bot.sync(same), bot.sync(others)]);
  expect([await bot.status(same), bot.threads(same), bot.threads(others).length]).toEqual(["success", [], 3]);
  expect(bot.summary(same)).toContain(`standing note ${id}: discounts are negative`);
  expect(model.requests.filter((request) => JSON.stringify(request).includes("discounts are negative"))).toHaveLength(
    1,
  );

  expect(await say("ada", "@proofmark notes")).toContain(id);
  expect(await say("ada", `@proofmark forget ${id}`)).toContain("Forgotten");
  expect(await bot.status(same)).toBe("failure");
  expect((await bot.events("note")).map(({ data }) => `${data.action} by ${data.by}`)).toEqual([
    "added by rex",
    "removed by ada",
  ]);
});

it("pushes a checked fix only where the operator allows it, and keeps the file's bytes", async () => {
  const code = (verb: string) =>
    `\ufeffdef check(name):\r\n    if name:\r\n        ${verb}ValueError("taken")\r\n    return name\r\n`;
  const { say, number, forge, ...bot } = await start({ "né [1].py": code("") });
  const { head } = forge.at(number);
  expect(await say("rex", "@proofmark fix")).toContain("not allowed me");
  await bot.restart({ repository: { mode: "enforcing", pushFixes: true } });
  await say("guy", "@proofmark fix");
  expect(await say("rex", "@proofmark fix it by deleting the file")).toContain("only the checked fix");
  forge.world.protectedBranch = "topic-1";
  expect(await say("rex", "@proofmark fix")).toContain("protected");
  forge.world.protectedBranch = undefined;
  expect(forge.at(number).head).toBe(head);

  expect(await say("ada", "Good catch. @proofmark fix it please")).toContain("Pushed the fix");
  const { git } = forge.world.repo;
  expect([
    git("show", `${forge.at(number).head}:né [1].py`),
    git("rev-parse", `${forge.at(number).head}~`).trim(),
  ]).toEqual([code("raise "), head]);
  expect(bot.threads(number)[0]!.body).toContain("Addressed");
});

it("answers a question once, ignores bots, and pauses", async () => {
  const asked: any[] = [];
  const { say, number, forge, ...bot } = await start(
    faulty,
    async (question) => `Ask @all\n\n@proofmark ${asked.push(question)}`,
  );
  expect(await say("rex", "@proofmark why is it wrong?")).toContain("Ask @\u200ball");
  expect(await say("other[bot]" as Person, "@proofmark are you there?")).toBeUndefined();
  expect(asked).toMatchObject([{ question: "why is it wrong?", finding: { title: claims.discount.title } }]);

  await say("rex", "@proofmark pause");
  await forge.push(number, { "note.txt": "More.\n" });
  await bot.sync(number);
  expect([await bot.status(number), (await bot.events("review")).length]).toEqual([undefined, 1]);
  await say("rex", "@proofmark resume");
  await say("rex", "@reviewer-bot review");
  expect([await bot.status(number), (await bot.events("review")).length]).toEqual(["failure", 3]);
});

const id = "0123456789abcdef";
it.each([
  ["@Proofmark REVIEW.\r\n", { verb: "review" }],
  ["@proofmark", { verb: "help" }],
  ["@proofmark please review this again", { verb: "review" }],
  ["@app: pause", { verb: "pause" }],
  ["@proofmark review the loop, please", { verb: "ask", question: "review the loop, please" }],
  ["> quoted\n\n@proofmark dismiss: it is\nfine", { verb: "dismiss", ids: [], rest: "it is\nfine" }],
  [`@proofmark dismiss \`${id}\` fine`, { verb: "dismiss", ids: [id], rest: "fine" }],
  [`@proofmark extend ${id} until 2030-01-01.`, { verb: "extend", ids: [id], rest: "until 2030-01-01." }],
  ["@proofmark is\n```\nthis\n```\nsafe?", { verb: "ask", question: "is\n```\nthis\n```\nsafe?" }],
  ["Wrong, I think. @proofmark dismiss a fixture", { verb: "dismiss", ids: [], rest: "a fixture" }],
  [`@proofmark dismiss ${id}, ${id} defaced`, { verb: "dismiss", ids: [id, id], rest: "defaced" }],
  ["Is this safe, @proofmark?", { verb: "ask", question: "Is this safe, @proofmark?" }],
  ["I wonder what @proofmark makes of it", { verb: "ask", question: "I wonder what @proofmark makes of it" }],
  ["You can tell @proofmark dismiss and a reason", { verb: "unclear", meant: "dismiss" }],
  ["@proofmark dismiss this, or is it real?", { verb: "unclear", meant: "dismiss" }],
  ...[
    "@proofmark dismiss? I am not sure.",
    "@proofmark dismiss this or is it real? I am not sure.",
    "@proofmark dismiss this, or is it real? 🤔",
    "@proofmark dismiss this?!",
    "@proofmark dismiss this\nor is it real?",
    "If it were only a fixture, @proofmark dismiss would be right.",
    "You could write: @proofmark dismiss and a reason",
    "Use a command, e.g. @proofmark dismiss and a reason",
    "Do not say please @proofmark dismiss it",
  ].map((body) => [body, { verb: "unclear", meant: "dismiss" }]),
  ["Thanks @ada, @proofmark pause", { verb: "pause" }],
  ["@proofmark dismiss a?.b and `c ? d : e` are safe", expect.objectContaining({ verb: "dismiss" })],
  ["@proofmark dismiss a fixture\n\nAda, is the rest ready?", expect.objectContaining({ verb: "dismiss" })],
  [
    `@proofmark dismiss ${keys[0]} is revoked`,
    { verb: "dismiss", ids: [], rest: expect.not.stringContaining(keys[0]) },
  ],
  [">>>\n@proofmark pause\n>>>", undefined],
  [">>>\nquoted\n>>>\n@proofmark pause", { verb: "pause" }],
  ["Like this:\n\n    @proofmark pause", undefined],
  ["- Done.\n    @proofmark pause", { verb: "pause" }],
  ["<pre>\n@proofmark pause\n</pre>", undefined],
  ["@proofmark puase", { verb: "unclear", meant: "pause" }],
  ["@proofmark does it leak", { verb: "ask", question: "does it leak" }],
  ["Mail team@proofmark or install @proofmark/core", undefined],
  ["> @proofmark pause", undefined],
  ["```\n@proofmark pause\n```", undefined],
  ["Write `@proofmark pause`", undefined],
  ["@proofmark-other pause", undefined],
  ["@ada.king @proofmark pause", { verb: "pause" }],
  ["If this were v1.2, @proofmark dismiss would do", { verb: "unclear", meant: "dismiss" }],
  ["Why flag this? @proofmark dismiss a fixture", { verb: "dismiss", ids: [], rest: "a fixture" }],
])("reads %j", (body, command) => expect(parseCommand(body, "app[bot]")).toEqual(command));

it.each(["`", "<!--", " please", "@a.", "\n```", ", "])("reads a long comment full of %j", (part) => {
  expect(parseCommand(`@proofmark review${part.repeat(100_000)} why`, "app")).toMatchObject({ verb: "ask" });
});

it("keeps an answer's lists and code, and nothing that acts", () => {
  expect(inertAnswer("**See** <b>:\n- [a](b)\n/merge\n```js\n@all\n```\n```\nopen")).toBe(
    "See &lt;b&gt;:\n- \\[a\\](b)\n\\/merge\n\n```\n@all\n```\n\n```\nopen\n```",
  );
});
