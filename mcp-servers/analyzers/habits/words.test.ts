import { expect, it } from "vitest";
import { findingsOf, said } from "../testing/hits.js";

it("corrects a message", async () => {
  expect(
    await findingsOf("misspelling", {}, { "a.js": 'fail("Recieved no answer from the server");\n' }),
  ).toMatchObject([
    { title: "`recieved` should be `received`", suggestion: 'fail("Received no answer from the server");' },
  ]);
});

it("names a misspelled new name once, with no patch", async () => {
  const findings = await findingsOf("misspelling", {}, { "a.py": "def f(max_lenght):\n    return max_lenght\n" });
  expect(findings.map((f) => [f.title, f.suggestion])).toEqual([
    ["`lenght` in `max_lenght` should be `length`", undefined],
  ]);
});

it("finds a slip that no list has, from the file's own words", async () => {
  const base = "// warehouse warehouse warehouse\n";
  expect(await said("misspelling", { "a.js": base }, { "a.js": `${base}const warehpuseId = 1;\n` })).toEqual([
    "2: `warehpuse` in `warehpuseId` should be `warehouse`",
  ]);
});

it.each([
  ["a name that exists", { "b.js": "export const maxLenght = 1;\n" }, { "a.js": "const maxLenght = 2;\n" }],
  ["a library's name", {}, { "a.js": "const a = stream.maxLenght;\n" }],
  ["a key or address", {}, { "a.js": 'get("https://x.org/recieve", "recieve");\n' }],
  ["another language", {}, { "a.js": 'fail("Cette adresse est introuvable pour le moment");\n' }],
  ["a test", {}, { "a.test.js": 'fail("Recieved no answer");\n' }],
  ["moved text", { "b.js": 'fail("Recieved no answer");\n' }, { "b.js": "", "a.js": 'fail("Recieved no answer");\n' }],
])("is silent on %s", async (_, base, head) => {
  expect(await said("misspelling", base, head)).toEqual([]);
});

it.each(["Javascript", "JavaScirpt"])("holds %s against the file's own spelling", async (word) => {
  const base = 'log("Opened JavaScript now");\nlog("Closed JavaScript now");\n';
  expect(
    await findingsOf("odd-spelling", { "a.js": base }, { "a.js": `${base}log("Lost ${word} now");\n` }),
  ).toMatchObject([
    { fromLine: 3, suggestion: 'log("Lost JavaScript now");', evidence: [{}, { fromLine: 1 }, { fromLine: 2 }] },
  ]);
});

it("takes two acronyms for two things", async () => {
  expect(await said("odd-spelling", {}, { "a.md": "Use OpenAI or Azure OpenAI with an OpenAPI file.\n" })).toEqual([]);
});

it("finds a doubled word, but not a parameter and its description", async () => {
  const text = "// Reads the the cart from disk.\n/** @param name name of the cart */\n";
  expect(await findingsOf("doubled-word", {}, { "a.js": text })).toMatchObject([
    { suggestion: "// Reads the cart from disk." },
  ]);
});
