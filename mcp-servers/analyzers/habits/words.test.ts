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
  ["a word after a sign", {}, { "a.c": "/* Queue the line behind %output or an \\error guard. */\n" }],
  ["another language", {}, { "a.js": 'fail("Cette adresse est introuvable pour le moment");\n' }],
  [
    "a German name",
    {},
    { "a.py": "# Die Adresse, die der Kunde angibt, ist Pflicht.\ndef f(adresse):\n    return adresse\n" },
  ],
  ["a name for an event", {}, { "a.js": "const handleSeeked = go;\nplayer.on('seeked', handleSeeked);\n" }],
  ["a test", {}, { "a.test.js": 'fail("Recieved no answer");\n' }],
  ["moved text", { "b.js": 'fail("Recieved no answer");\n' }, { "b.js": "", "a.js": 'fail("Recieved no answer");\n' }],
])("is silent on %s", async (_, base, head) => {
  expect(await said("misspelling", base, head)).toEqual([]);
});
