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

test("a call without brackets takes no schema from the next line", async () => {
  const step = 'drop_table :users\ncreate_table :events, schema: "audit"\n';
  const { change, symbols } = await edited(
    { "q.rb": 'run("SELECT nick FROM users")\n' },
    { "db/migrate/2_a.rb": step },
  );
  expect(await brokenContracts(change, symbols)).toMatchObject([{ consumers: [{ proven: true }] }]);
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

const dropsNick = "ALTER TABLE users DROP COLUMN nick;\n";

test.each<[string, Record<string, string>, string[]]>([
  [
    "a rename after another alteration",
    {
      "alembic/a.py":
        'op.alter_column("users", "email", nullable=False)\nop.alter_column("users", "nick", new_column_name="handle")\n',
    },
    ["users.nick"],
  ],
  [
    "goose's way back",
    { "migrations/2.go": 'package m\nfunc upUsers() { make() }\nfunc downUsers() { run("DROP TABLE users") }\n' },
    [],
  ],
  ["Yii's way back", { "migrations/2.php": "<?php\nfunction safeDown() { $this->dropTable('users'); }\n" }, []],
  [
    "a way back without a mark",
    { "migrations/2.py": 'RunSQL(\n  "CREATE TABLE users (id int)",\n  "DROP TABLE users",\n)\n' },
    [],
  ],
  ["a tenth step that restores", { "V9__a.sql": dropsNick, "V10__b.sql": "ALTER TABLE users ADD nick text;\n" }, []],
  ["a tenth step that drops", { "V9__a.sql": "UPDATE users SET a = nick;\n", "V10__b.sql": dropsNick }, ["users.nick"]],
  [
    "a column under a schema in brackets",
    { "V2.sql": "ALTER TABLE [dbo].[users] DROP COLUMN [nick];\n" },
    ["users.nick"],
  ],
])("what migrations take away: %s", async (_, steps, names) => {
  const queries = 'run("SELECT email FROM users")\nrun("SELECT nick FROM users")\n';
  const { change, symbols } = await edited({ "q.py": queries }, steps);
  expect((await brokenContracts(change, symbols)).map(({ name }) => name)).toEqual(names);
});

test.each([
  ["immigration/q.py", "users"],
  ["q.py", "[dbo].[users]"],
])("%s depends on the table %s", async (path, table) => {
  const query = `run("SELECT id FROM ${table}")\n`;
  const { change, symbols } = await edited({ [path]: query }, { "V2.sql": "DROP TABLE users;\n" });
  expect(await brokenContracts(change, symbols)).toMatchObject([{ consumers: [{ path, proven: true }] }]);
});

test.each([
  ["models.py", 'db_table = "users"'],
  ["user.rb", 'self.table_name = "users"'],
  ["User.cs", '[Table("users")]'],
  ["schema.prisma", '@@map("users")'],
])("a model in %s depends on the table that it names", async (path, mark) => {
  const { change, symbols } = await edited({ [path]: `${mark}\n` }, { "V2.sql": "DROP TABLE users;\n" });
  expect(await brokenContracts(change, symbols)).toMatchObject([{ consumers: [{ path, proven: true }] }]);
});

test.each([
  ["DROP TABLE archive.users;", "users", [false]],
  ["DROP TABLE archive.users;", '"archive"."users"', [true]],
  ["DROP TABLE archive.users;", "public.users", []],
  ["DROP TABLE users;", "archive.users", [false]],
  ["ALTER TABLE archive.users RENAME TO people;", "users", [false]],
  ["ALTER TABLE archive.users DROP COLUMN nick;", "users", [false]],
  ["ALTER TABLE archive.users DROP COLUMN nick;", "archive.users", [true]],
  ["ALTER TABLE [archive].[users] DROP COLUMN nick;", "dbo.users", []],
  ["knex.schema.withSchema('archive').dropTable('users')", "users", [false]],
  ["knex.schema.withSchema('archive').table('users', (t) => t.dropColumn('nick'))", "archive.users", [true]],
  ["op.drop_table('users', schema='archive')", "users", [false]],
  ["op.drop_table(\n    'users',\n    schema='archive',\n)", "users", [false]],
  ["op.drop_column('users', 'nick', schema='archive')", "archive.users", [true]],
  ["op.drop_table('users')\nop.drop_table('teams', schema='archive')", "users", [true]],
])("a schema tells tables apart: %s against %s", async (step, table, proofs) => {
  const { change, symbols } = await edited(
    { "q.py": `run('SELECT nick FROM ${table}')\n` },
    { [`migrations/2.${step.startsWith("op.") ? "py" : step.startsWith("knex.") ? "js" : "sql"}`]: `${step}\n` },
  );
  const breaks = await brokenContracts(change, symbols);
  expect(breaks.flatMap(({ consumers }) => consumers.map(({ proven }) => proven))).toEqual(proofs);
});

test("a plain name is another table when the migrations make both", async () => {
  const { change, symbols } = await edited(
    {
      "V1.sql": "CREATE TABLE users (id int);\nCREATE TABLE archive.users (id int);\n",
      "q.py": 'run("SELECT id FROM users")\nrun("SELECT id FROM archive.users")\n',
    },
    { "V2.sql": "DROP TABLE archive.users;\n" },
  );
  expect(await brokenContracts(change, symbols)).toMatchObject([{ consumers: [{ line: 2, proven: true }] }]);
});
