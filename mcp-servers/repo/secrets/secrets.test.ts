import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../testing/repo.js";
import { isMasked, maskSecrets, splitLines } from "../index.js";
import { callTool, filler, githubToken, open, openBranch } from "../testing/open.js";
import { findSecrets } from "./find.js";
import { mask } from "./mask.js";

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
  ['secret_key = "§"', "/Jq7xVt2LmP9sKd4RtY8wBn3HcZ+u5GfE0aWyN6b"],
  ['api_key = "§"', "wqzkvhxtbnrjdmpf4ygslcqwzuxk9vhb"],
  ['totp_secret = "§"', "KZXWQVBNHJTRMDPF4YGSLCQWZUXKAVHB"],
  ["API_KEY=§", "mj(n9bm2bzgf0@9(25(+7qryifa"],
  ["api_key: §", "d*k1h6k)z7qc39m+)pc"],
  ["SECRET_KEY=§", "$k(9w!qz^x2v&h)t7b+n-r%sj=d4m@p0f_y#g8l*c1u3e5i6oa"],
])("masks %s", (line, value) => {
  const masked = maskSecrets(line.replace("§", () => value));
  expect(masked).toBe(line.replace("§", mask));
  expect(maskSecrets(masked)).toBe(masked);
  expect(findSecrets(line.replace("§", () => value)).secrets).toHaveLength(1);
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
  "token = (buf[ix+0x1f]&0x7f)*kx[jx]",
  "API_TOKEN=$(printf%s${X2Y}|b64)",
  "AKIAIOSFODNN7EXAMPLE",
  'publicKeyToken="7c3e1b9a5d2f4086"',
  'password: "cGFzc3dvcmQ="',
  "mysql://foo:bar%25bar@localhost/db",
  `ghp_${"x".repeat(36)}`,
  "postgres://user:password@localhost:5432/db",
  "http://localhost:8080/a@b.c",
  'if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) return parsePkcs8(pem);',
  'secret = "/run/secrets/billing/stripe_webhook_v2.json"',
  "API_TOKEN=${CI_JOB_TOKEN:-$(vault_read_field_v2)}",
  'password = "$2y$10$q7Xv2LmP9sKd4RtY8wBn3uJq7xVt2LmP9sKd4RtY8wBn3HcZu5GfE"',
  `a: "ghp_${"x".repeat(36)}", b: "github_pat_${"x".repeat(36)}", end: "-----END PRIVATE KEY-----"`,
  'commit = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b"',
])("leaves %s", (line) => {
  expect(maskSecrets(line)).toBe(line);
});

const googleKey = ["AIza", "SyD", random, "k4Tw9xQe"].join("");
const webToken = (role: string) =>
  [
    { alg: "HS256", typ: "JWT" },
    { iss: "supabase", role },
  ]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .concat(random)
    .join(".");

test.each([
  `encryptedData:\n  password: Ag${random.repeat(4)}==`,
  `API_KEY="encrypted:${random}"`,
  `"password": "EJ[1:${random}]"`,
  `secret: "vault:v1:${random}"`,
  `db_password = "AQICAHh${random}"`,
  `encrypted_api_key: "${random}"`,
  `password: "pbkdf2_sha256$600000$${random}"`,
  'password: "vault:kv2/data/db1#pw2"',
  'password: "env:DB2_PW_V1"',
  'password = "DB2_ADMIN_PASSWORD_V1"',
  'api_key: "os.environ/GPT4O_API_KEY_EU2"',
  "existingSecret: pg-k8s-v2-8f7d9c4b5",
  "secret: shop-k8s-auth-v2-8f7d9",
  `apiKey: "pk_live_${random}"`,
  `token: "phc_${random}"`,
  `NEXT_PUBLIC_MIXPANEL_TOKEN=${random}`,
  'token = "0x6B17f474E89094C44Da98b954EedeAC495271d0F"',
  `apiKey: "${googleKey}",\nauthDomain: "shop.firebaseapp.com"`,
  `appId: "A1", apiKey: "9f86d081884c7d659a2feaa0c55ad015", indexName: "docs"`,
  `API_KEY=${webToken("anon")}`,
  "APP_SECRET=r3pl4c3m3n0w0rn3v3r",
  'signingKey = "7C3E1B9A5D2F4086"',
  '<a class="token" href="#/s:4Shop4CartV3addyySi_SStF">',
  '<input type="password" name="ctl00$Login1$Pwd2">',
])("masks %j, but does not take it for a secret", (text) => {
  const { masked, secrets } = findSecrets(text);
  expect([isMasked(masked), secrets]).toEqual([true, []]);
});

test.each([
  `kind: SealedSecret\nencryptedData:\n  password: ${random}`,
  `encrypted_token: "${githubToken}"`,
  `token: "env:${githubToken}"`,
  `unencrypted_api_key: "${random}"`,
  `<add key="ApiToken" value="${random}"/>`,
  `<a class="token" href="${githubToken}">`,
  `secret: "shop-prod-${random}"`,
  'password: "Orchid77-river-k8s"',
  `NEXT_PUBLIC_CLIENT_SECRET=${random}`,
  `NEXT_PUBLIC_TOKEN=${githubToken}`,
  `apiKey: "${googleKey}"`,
  `GEMINI_API_KEY=${googleKey}\nFIREBASE_AUTH_DOMAIN=shop.firebaseapp.com`,
  `API_KEY=${webToken("service_role")}`,
])("still takes %j for one", (text) => {
  expect(findSecrets(text).secrets).toHaveLength(1);
});

/** The same bytes on every run, and as even as a key's. */
const bytesOf = (seed: number, length: number) =>
  createHash("shake256", { outputLength: length }).update(`${seed}`).digest();
const pemOf = (rows: string[]) => ["-----BEGIN PRIVATE KEY-----", ...rows, "-----END PRIVATE KEY-----"];
const json = (rows: string[]) => JSON.stringify({ key: `${rows.join("\n")}\n` });

test.each<[string, (rows: string[]) => string]>([
  ["a file", (rows) => rows.join("\n")],
  ["a file with CRLF", (rows) => rows.join("\r\n")],
  ["one line", (rows) => rows.join(" ")],
  ["JSON", json],
  ["JSON from PHP", (rows) => json(rows).replaceAll("/", "\\/")],
  ["JSON from .NET", (rows) => json(rows).replaceAll("+", "\\u002B")],
  ["XML", (rows) => rows.join("&#xA;")],
  ["joined strings", (rows) => rows.map((row) => `  "${row}\\n" +`).join("\n")],
  ["calls", (rows) => rows.map((row) => `  pkcs8Lines.append("${row}");`).join("\n")],
  ["a diff", (rows) => rows.map((row) => `+${row}`).join("\n")],
  ["its second half", (rows) => rows.slice(1).join("\n")],
])("every row of a private key in %s is masked, and nothing around them", (_, write) => {
  for (let seed = 0; seed < 600; seed++) {
    const body = bytesOf(seed, 48 + seed).toString("base64");
    const rows = body.match(seed % 2 ? /.{1,64}/g : /.{1,70}/g)!;
    // A row's leading `+` may stay, and so may padding that has a row to itself.
    const expected = write(pemOf(rows.map((row) => (/^[+=]+$/.test(row) ? row : mask))));
    const bare = (text: string) => text.replace(/\+|\\u002B/g, "");
    expect(bare(maskSecrets(write(pemOf(rows)))), `seed ${seed}`).toBe(bare(expected));
  }
});

test("no row is left of a key that is cut just before its last line", () => {
  for (let seed = 0; seed < 3000; seed++) {
    // The sizes of a 1024-bit RSA key.
    const rows = bytesOf(seed, 633 + (seed % 5))
      .toString("base64")
      .match(/.{1,64}/g)!;
    const lines = pemOf(rows).slice(0, -1);
    const masked = maskSecrets(lines.join("\n"));
    expect(splitLines(masked)).toHaveLength(lines.length);
    for (const row of rows) expect(masked, `seed ${seed}`).not.toContain(row.slice(-12));
  }
  const lines = pemOf([bytesOf(1, 48).toString("base64"), "Zw=="]).slice(0, -1);
  expect(splitLines(maskSecrets(lines.join("\n"))).slice(1)).toEqual([mask, mask]);
});

test("a row of a key is masked although it reads like words, and code after a key's first half is not", () => {
  const rows = [bytesOf(1, 48).toString("base64"), "theseLettersReadLikeOneVeryLongName".padEnd(64, "AndMore")];
  const masked = (lines: string[]) => splitLines(maskSecrets(lines.join("\n")));
  expect(masked(pemOf([...rows, "+Nw9/nvjz/oryza8"]))).toEqual(pemOf([mask, mask, `+${mask}`]));
  expect(masked(pemOf([...rows.reverse(), "word"]))).toEqual(pemOf([mask, mask, mask]));
  const [begin] = pemOf([]);
  expect(masked([begin!, ...rows, "q7Xv2LmP9sKd"])).toEqual([begin, mask, mask, mask]);
  expect(masked([begin!, ...rows, "@@ -90,2 +90,2 @@", "return createSigner(key)"]).slice(1)).toEqual([
    mask,
    mask,
    "@@ -90,2 +90,2 @@",
    "return createSigner(key)",
  ]);
});

const digits = "0123456789";
const small = "abcdefghijklmnopqrstuvwxyz";
test.each([
  ["letters and digits", small + small.toUpperCase() + digits, 24],
  ["small letters and digits", small + digits, 32],
  ["base32", `${small.toUpperCase()}234567`, 32],
  ["base64", `${small}${small.toUpperCase()}${digits}+/`, 40],
  ["hex", `${digits}abcdef`, 32],
  ["letters, digits and punctuation", `${small}${digits}!@#$%^&*(-_=+)`, 50],
])("over 98 in 100 generated keys of %s are masked", (_, alphabet, length) => {
  const keys = Array.from({ length: 2000 }, (_, seed) =>
    [...bytesOf(seed, length)].map((byte) => alphabet[byte % alphabet.length]).join(""),
  );
  for (const write of [(key: string) => `api_key = "${key}"`, (key: string) => `API_KEY=${key}`]) {
    expect(keys.filter((key) => maskSecrets(write(key)) !== write(mask)).length).toBeLessThan(40);
    expect(keys.filter((key) => !findSecrets(write(key)).secrets.length).length).toBeLessThan(40);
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
    expect(opened.files[0]!.secrets).toEqual([{ line: 2, kind: "secret", isNew: true }]);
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
