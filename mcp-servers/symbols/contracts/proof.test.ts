import { expect, test } from "vitest";
import { edited } from "../testing/edited.js";
import { brokenContracts } from "./index.js";

const tags = ["sound", "low_volume", "delete_after"].map((name, at) => `\tF${at} int \`json:"${name}"\`\n`).join("");

test.each([
  ["use(a.alert.low_volume, a.alert.delete_after, a.alert.sound);", true],
  ["use(a.alert.low_volume, a.alert.delete_after, player.sound);", false],
  ["use(a.alert.low_volume, a.alert.sound);", false],
])("a field's common sibling ties it only on the same object: %s", async (text, proven) => {
  const files = { "a.go": `type Prefs struct {\n${tags}}\n`, "a.js": `${text}\n` };
  const { change, symbols } = await edited(files, { "a.go": ["low_volume", "least_volume"] });
  expect(await brokenContracts(change, symbols)).toMatchObject([{ consumers: [{ path: "a.js", proven }] }]);
});

test("the one file that a rename leaves out may hold the name more often than all the others", async () => {
  const use = 'cookies.read("session-token");\n';
  const files = { "a.js": use, "b.js": use, "c.js": use, "d.js": use.repeat(4) };
  const proofs = async (...paths: string[]) => {
    const { change, symbols } = await edited(
      files,
      Object.fromEntries(paths.map((path) => [path, ["token", "ticket"]])),
    );
    return (await brokenContracts(change, symbols)).flatMap(({ consumers }) => consumers.map(({ proven }) => proven));
  };
  expect(await proofs("a.js", "b.js", "c.js")).toEqual([true, true, true, true]);
  expect(await proofs("a.js", "b.js")).toEqual([]);
});

test.each([
  ["db/V1__fill.sql", "db/V2__drop.sql", 0],
  ["db/001_fill/up.sql", "db/002_drop/up.sql", 0],
  ["reports/2024_fill.sql", "db/V2__drop.sql", 1],
])("%s is a consumer unless it is an earlier step than %s", async (old, step, count) => {
  const { change, symbols } = await edited(
    { [old]: "UPDATE users SET nick_name = 'a';\n" },
    { [step]: "ALTER TABLE users DROP COLUMN nick_name;\n" },
  );
  expect(await brokenContracts(change, symbols)).toHaveLength(count);
});
