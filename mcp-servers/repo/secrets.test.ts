import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { scratchFolder } from "../../testing/repo.js";
import { isMasked, maskSecrets, splitLines } from "./index.js";
import { mask } from "./secrets.js";
import { callTool, filler, githubToken, open, openBranch } from "./testing/open.js";

const random = "q7Xv2LmP9sKd4RtY8wBn3HcZ";

test.each([
  ["const t = '§';", githubToken],
  ["id: §", ["AKIA", "J4QX7TZM2WB5RKDN"].join("")],
  ["url = postgres://app:§@db.internal/shop", "Vt7rq2Lx9"],
  ['password = "§"', "Summer2031!"],
  ['password = "§"', "S3cr3t!Passw0rd"],
  ['password = "§"', "hunter2hunter2"],
  ['const dbPassword: string = "§";', "k9#Lm2$vQ"],
  ['{"client_secret": "§"}', random],
  ["'api_key' => '§',", random],
  ['apiToken := "§"', "9f86d081884c7d659a2feaa0c55ad015"],
  ["export DB_PASSWORD=§", "Orchid77river"],
  ["  password: §", random],
  ["Server=db;Password=§;Pooling=true", "Orchid77river"],
  ["<password>§</password>", "Orchid-77river"],
  ['headers.set("Authorization", "Bearer §")', random],
  ['#define API_KEY "§"', random],
  ['const clientSecret =\n  "§";', random],
])("masks %s", (line, value) => {
  const masked = maskSecrets(line.replace("§", () => value));
  expect(masked).toBe(line.replace("§", mask));
  expect(maskSecrets(masked)).toBe(masked);
});

test.each([
  'password = "changeme"',
  'password = "password123"',
  'password = "${DB_PASSWORD}"',
  "password: {{ .Values.db.password }}",
  "password = form.password2",
  "password = sha256Digest",
  'password = os.environ["DB_PASS2"]',
  'PASSWORD = "spring.datasource.password"',
  'password: "Enter your password"',
  'api_key = "your-api-key-goes-here-1"',
  'token = "test-token-8f3k2j9d7s6a"',
  'token = "ERC20TransferFromEventV2"',
  "token = nextBase64UrlToken",
  "AKIAIOSFODNN7EXAMPLE",
  'publicKeyToken="7c3e1b9a5d2f4086"',
  'password: "cGFzc3dvcmQ="',
  "mysql://foo:bar%25bar@localhost/db",
  `ghp_${"x".repeat(36)}`,
  "postgres://user:password@localhost:5432/db",
  "http://localhost:8080/a@b.c",
  'if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) return parsePkcs8(pem);',
  'commit = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b"',
])("leaves %s", (line) => {
  expect(maskSecrets(line)).toBe(line);
});

test("no line of a private key is left, however it is written, and lines keep their numbers", () => {
  const pem = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({ type: "pkcs8", format: "pem" });
  const rows = splitLines(`${pem}`);
  const forms = [
    rows.join("\n"),
    JSON.stringify({ key: pem }),
    rows.map((row) => `  "${row}\\n" +`).join("\n"),
    rows.slice(0, -1).join("\n"),
    rows.slice(1).join("\n"),
  ];
  for (const text of forms) {
    const masked = maskSecrets(text);
    expect(splitLines(masked)).toHaveLength(splitLines(text).length);
    for (const row of rows.slice(1, -1)) expect(masked).not.toContain(row.slice(-12));
  }
});

test("a secret is masked everywhere, and listed only where it was added", async () => {
  const old = `old = "${githubToken}"\n`;
  const { repo, change } = await openBranch(
    { a: old },
    { a: `${old}api_key = "${random}"\n` },
    `Use ${githubToken}\n\nOr ${githubToken}`,
  );
  for (const opened of [change, await open({ repo: scratchFolder(), diff: repo.git("show") })]) {
    expect(opened.files[0]!.secrets).toEqual([{ line: 2, kind: "secret" }]);
    const seen = [opened.title, opened.description, opened.files, await opened.base.read("a")];
    seen.push(await opened.head.search({ patterns: ["="] }), (await callTool(opened, "read_file", { path: "a" })).text);
    for (const value of seen.map((item) => JSON.stringify(item))) {
      expect(isMasked(value)).toBe(true);
      expect(value).not.toMatch(new RegExp(`${githubToken}|${random}`));
    }
  }
});

test("search answers a right guess at a secret as it answers a wrong one", async () => {
  const { change } = await openBranch(filler, { a: `api_key = "${random}"\n` });
  const search = (text: string) => callTool(change, "search", { text, regex: true });
  for (const form of ["§", 'key = "§', "§|MASKED", '§|"\\W"', '§|"[^q]', '§|""', '§|key(?=.*"$)', '§|"\\B', '§|"$']) {
    expect(await search(form.replace("§", "q7Xv")), form).toEqual(await search(form.replace("§", "q7Xw")));
  }
  expect((await search("api_key.*")).text).toBe(`# a\n1 api_key = "${mask}"`);
});
