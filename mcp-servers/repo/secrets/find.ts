import { lineCounter, spliced } from "../../../util/index.js";
import { isHarmless } from "./harmless.js";
import { mask } from "./mask.js";
import { privateKeyRows } from "./private-keys.js";
import { isDummyToken, isNoise, isRealKey, isRealPassword, looksRandom } from "./values.js";

export const privateKey = "private key";

export const maskSecrets = (text: string): string => findSecrets(text).masked;

interface Secret {
  start: number;
  end: number;
  kind: string;
  /** For a later row of a private key, its first. */
  firstRow?: Secret;
}

/** The secrets that start on one line. Masks all look alike, so `parts` has the text that each of them hides. */
interface Listed {
  line: number;
  kind: string;
  parts: { line: number; value: string }[];
}

/** The text with secrets masked and every line where it was, and the secrets that are worth a word. */
export function findSecrets(text: string): { masked: string; secrets: Listed[] } {
  const found = [...privateKeys(text), ...tokens(text), ...urlPasswords(text), ...assignments(text)];
  const secrets: Listed[] = [];
  const entries = new Map<Secret, Listed>();
  const lineAt = lineCounter(text);
  for (const secret of found.sort((a, b) => a.start - b.start)) {
    const { start, end, kind, firstRow } = secret;
    const line = lineAt(start);
    if (!firstRow && !isHarmless(suspectAt(text, secret))) {
      if (secrets.at(-1)?.line !== line) secrets.push({ line, kind, parts: [] });
      const listed = secrets.at(-1) as Listed;
      if (isIssued(kind) && !isIssued(listed.kind)) listed.kind = kind;
      entries.set(secret, listed);
    }
    entries.get(firstRow ?? secret)?.parts.push({ line, value: text.slice(start, end) });
  }
  const masks = found.map((secret) => ({ ...secret, text: mask }));
  return { masked: spliced(text, masks), secrets };
}

/** Each hidden value, with the line on which its secret starts. */
export const secretValues = (text: string): { line: number; value: string }[] =>
  findSecrets(text).secrets.flatMap(({ line, parts }) => parts.map(({ value }) => ({ line, value })));

const suspectAt = (text: string, { start, end, kind }: Secret) => ({
  value: text.slice(start, end),
  before: text.slice(Math.max(0, start - 200), start).replace(/^.*\n/s, ""),
  text,
  isKnownByName: kind === "password" || kind === "secret",
});

const webToken = "JSON web token";
const tokenShapes: [kind: string, shape: RegExp][] = [
  ["AWS access key", /(?:AKIA|ASIA)[A-Z0-9]{16}\b/],
  ["GitHub token", /gh[pousr]_[A-Za-z0-9]{36,255}|github_pat_\w{60,255}/],
  ["GitLab token", /gl(?:pat|rt|dt|ptt)-[\w-]{20,255}/],
  ["Slack token", /xox[abeprs]-\d[A-Za-z0-9-]{20,255}|xapp-\d-[A-Za-z0-9-]{20,255}/],
  ["Slack webhook", /hooks\.slack\.com\/services\/T\w{6,20}\/B\w{6,20}\/\w{20,40}/],
  ["Stripe key", /[sr]k_live_[A-Za-z0-9]{20,255}|whsec_[A-Za-z0-9]{30,255}/],
  ["Google API key", /AIza[\w-]{35}/],
  ["Google OAuth secret", /GOCSPX-[\w-]{28}|ya29\.[\w-]{50,2000}/],
  ["model API key", /sk-(?:ant|proj|or|svcacct)-[\w-]{30,255}|sk-[A-Za-z0-9]{32,255}|hf_[A-Za-z0-9]{34}\b/],
  ["package registry token", /npm_[A-Za-z0-9]{36}\b|pypi-AgE[\w-]{50,500}|dckr_pat_[\w-]{27,255}/],
  ["SendGrid key", /SG\.[\w-]{22}\.[\w-]{43}/],
  ["Vault token", /hv[sb]\.[\w-]{24,255}/],
  [webToken, /(?<!-)eyJ[\w-]{10,500}\.eyJ[\w-]{10,4000}\.[\w-]{20,1000}/],
];
const anyToken = new RegExp(`\\b(?:${tokenShapes.map(([, { source }]) => `(${source})`).join("|")})`, "g");

/** A provider's token is known by its shape. The rest are known by the name beside them, or are often made up. */
export const isIssued = (kind: string): boolean => kind !== webToken && tokenShapes.some(([one]) => one === kind);

function* tokens(text: string): Generator<Secret> {
  for (const { 0: value, index, ...groups } of text.matchAll(anyToken)) {
    const kind = tokenShapes.find((_, at) => groups[at + 1])?.[0] ?? "token";
    if (!isDummyToken(value)) yield { start: index, end: index + value.length, kind };
  }
}

const privateKeys = (text: string): Secret[] =>
  privateKeyRows(text).flatMap((rows) => {
    const [firstRow, ...rest] = rows.map((row) => ({ ...row, kind: privateKey }));
    return firstRow ? [firstRow, ...rest.map((row) => ({ ...row, firstRow }))] : [];
  });

function* urlPasswords(text: string): Generator<Secret> {
  for (const match of text.matchAll(/:\/\/([^\s:/@"'`]{0,100}):([^\s/"'`]{6,200})@([\w.-]{1,200})/dg)) {
    const [, user, value = "", host = ""] = match;
    const [start = 0, end = 0] = match.indices?.[2] ?? [];
    const isExample = value === user || /(?:^|\.)example\.(?:com|org|net)$/.test(host);
    if (!isExample && isRealPassword(value.replace(/%(?:25)?[0-9A-F]{2}/g, "")))
      yield { start, end, kind: "password in a URL" };
  }
}

const secretName =
  /(pass(?:word|wd|phrase)|[_.]pass|pwd)|secret(?:[_-]?key(?:[_-]?base)?)?|(?<!key|page|next|continuation|page_|next_)token|credentials?|authorization|(?:api|access|account|private|auth|signing|encryption|master|license)[_-]?key/;
// An optional type, as in `password: string = …`, then the operator.
const operator =
  /["'`]?\]?(?:(?:: ?| )&?[A-Za-z]{3,6})?([ \t]{0,40}(?::=|=>|[:=>])[ \t]{0,40}(?:\n[ \t]{0,40}(?=["']))?|["'], ?(?=["'])| (?="))/;
const scheme = "(?:Bearer |Basic )?";
const assigned = `(?:[bru@]?(?<quote>["'\`])${scheme}([^\\s"'\`]{8,500})\\k<quote>|${scheme}([^\\s"'\`;,<]{8,500}))`;
const assignment = new RegExp(`(?:${secretName.source})${operator.source}${assigned}`, "dgi");

function* assignments(text: string): Generator<Secret> {
  for (const match of text.matchAll(assignment)) {
    const [whole, password, sign, , quoted, bare = ""] = match;
    const value = quoted ?? bare;
    const [start = 0, end = 0] = match.indices?.[quoted ? 4 : 5] ?? [];
    // Without quotes, a value is most often code. `NAME=value` is the form of env files and connection strings.
    const isCode = /[()[\]{}]|->|::|^[*&!@$]|^[A-Za-z_]\w*(?:[?!]?\.[A-Za-z_]\w*)+!?$/.test(value);
    const isSetting = sign === "=" && /^[_.]?[A-Z]/.test(whole);
    const isName = /^[A-Za-z_]\w*$/.test(value) && !isSetting;
    if (!quoted && ((isCode && !isNoise(value)) || (isName && !looksRandom(value)))) continue;
    if (password ? isRealPassword(value) : isRealKey(value))
      yield { start, end, kind: password ? "password" : "secret" };
  }
}
