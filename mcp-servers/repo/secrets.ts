/** Stands in for a secret. It is a plain word, so code, YAML and URLs around it still parse. */
export const mask = "__MASKED_SECRET__";

export const isMasked = (text: string): boolean => text.includes(mask);

export const maskSecrets = (text: string): string => findSecrets(text).masked;

interface Secret {
  start: number;
  end: number;
  kind: string;
}

/** The text with secrets masked and every line where it was, and the line on which each secret starts. */
export function findSecrets(text: string): { masked: string; secrets: { line: number; kind: string }[] } {
  const found = [...privateKeys(text), ...tokens(text), ...urlPasswords(text), ...assignments(text)];
  const secrets: { line: number; kind: string }[] = [];
  let masked = "";
  let done = 0;
  let line = 1;
  let nextBreak = text.indexOf("\n");
  for (const { start, end, kind } of found.sort((a, b) => a.start - b.start)) {
    if (end <= done) continue;
    for (; nextBreak >= 0 && nextBreak < start; line++) nextBreak = text.indexOf("\n", nextBreak + 1);
    if (start >= done) {
      masked += text.slice(done, start) + mask;
      if (kind && secrets.at(-1)?.line !== line) secrets.push({ line, kind });
    }
    done = end;
  }
  return { masked: masked + text.slice(done), secrets };
}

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
  ["JSON web token", /(?<!-)eyJ[\w-]{10,500}\.eyJ[\w-]{10,4000}\.[\w-]{20,1000}/],
];
const anyToken = new RegExp(`\\b(?:${tokenShapes.map(([, { source }]) => `(${source})`).join("|")})`, "g");

function* tokens(text: string): Generator<Secret> {
  for (const { 0: value, index, ...groups } of text.matchAll(anyToken)) {
    const kind = tokenShapes.find((_, at) => groups[at + 1])?.[0] ?? "token";
    if (!isDummyToken(value)) yield { start: index, end: index + value.length, kind };
  }
}

const keyEdge = /-----(BEGIN|END) (?:[A-Z0-9]{1,12} )?PRIVATE KEY(?: BLOCK)?-----/g;
const maxKeyLength = 16_000;

/** Masks the runs of base64 in a key, so that quotes and line breaks around them stay. */
function* privateKeys(text: string): Generator<Secret> {
  if (!text.includes("PRIVATE KEY")) return;
  const edges = [...text.matchAll(keyEdge)];
  for (const [at, edge] of edges.entries()) {
    const [before, after] = [edges[at - 1], edges[at + 1]];
    if (edge[1] === "END" && before?.[1] === "BEGIN") continue;
    // A diff can show one end of a key without the other.
    const from =
      edge[1] === "BEGIN" ? edge.index + edge[0].length : Math.max(before?.index ?? 0, edge.index - maxKeyLength);
    const to = edge[1] === "BEGIN" ? Math.min(after?.index ?? text.length, from + maxKeyLength) : edge.index;
    let last: number | undefined;
    for (const { 1: run, index, 0: whole } of text.slice(from, to).matchAll(/\\[nr]|([A-Za-z0-9/][\w+/]*=*)/g)) {
      if (!run) continue;
      const start = from + index;
      const isBody = run.length >= 40 && /\d/.test(run) && looksRandom(run);
      const isTail = last !== undefined && start - last < 80 && run.length % 4 === 0 && !/^[A-Z]?[a-z_]+$/.test(run);
      if (!isBody && !(isTail && !isMasked(run))) continue;
      yield { start, end: start + whole.length, kind: last === undefined ? "private key" : "" };
      last = start + whole.length;
    }
  }
}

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
const assigned =
  /(?:[bru@]?(?<quote>["'`])(?:Bearer |Basic )?([^\s"'`]{8,500})\k<quote>|(?:Bearer |Basic )?([^\s"'`;,<]{8,500}))/;
const assignment = new RegExp(`(?:${secretName.source})${operator.source}${assigned.source}`, "dgi");

function* assignments(text: string): Generator<Secret> {
  for (const match of text.matchAll(assignment)) {
    const [whole, password, sign, , quoted, bare = ""] = match;
    const value = quoted ?? bare;
    const [start = 0, end = 0] = match.indices?.[quoted ? 4 : 5] ?? [];
    // Without quotes, a value is most often code. `NAME=value` is the form of env files and connection strings.
    const isCode = /[()[\]{}]|->|::|^[*&!@$]|^[A-Za-z_]\w*(?:[?!]?\.[A-Za-z_]\w*)+!?$/.test(value);
    const isName = /^[A-Za-z_]\w*$/.test(value) && !(sign === "=" && /^[_.]?[A-Z]/.test(whole));
    if (!quoted && (isCode || (isName && !looksRandom(value)))) continue;
    if (password ? isRealPassword(value) : isRealKey(value))
      yield { start, end, kind: password ? "password" : "secret" };
  }
}

const isDummyToken = (value: string): boolean =>
  /example|sample|dummy|placeholder|redacted|your[_-]|[_-](?:fake|test|mock)|xxxxx|1234567|abcdefg/i.test(value) ||
  /(.)\1{7}/.test(value);

const isPlaceholder = (value: string): boolean =>
  isDummyToken(value) ||
  isMasked(value) ||
  value.replace(/p[a@]ssw(?:[o0]r)?d|secret/gi, "").length < 7 ||
  /^(?:admin|root|user|pass|hunter|foo|bar)\W?\d*$/i.test(value) ||
  /password|secret|test/.test(Buffer.from(value, "base64").toString("latin1")) ||
  /test|fake|mock|demo|change[_-]?(?:me|it)|invalid|wrong|foobar|12345|abc123|qwerty/i.test(value) ||
  // Variables, templates, format strings, paths, addresses, hashes and translated labels.
  /^[$%<{[(/~\\]|^\.{1,2}\/|[$#%]\{|\$\(|\{\{|\{\w*\}|%[sdv]\b|\.\.\.|\*\*\*|:\/\/|^(?:ENC|sha\d+|arn)\b|[^ -~]/.test(
    value,
  );

const isRealPassword = (value: string): boolean =>
  !isPlaceholder(value) &&
  /[A-Za-z]/.test(value) &&
  (looksRandom(value) || (/\d/.test(value) && !/^[a-z]+\d?(?:[_.:/-][a-z]*\d{0,3})+$/i.test(value)));

const isRealKey = (value: string): boolean => value.length >= 16 && !isPlaceholder(value) && looksRandom(value);

/** Names are made of words. Generated values keep switching between capitals, small letters and digits. */
function looksRandom(value: string): boolean {
  const pieces = value.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const isHex = /^[0-9a-f-]{24,}$/i.test(value) && /\d/.test(value) && /[a-f]/i.test(value);
  const length = pieces.join("").length;
  return new Set(value).size >= 7 && (isHex || (pieces.length >= 5 && length / pieces.length < 3.2));
}
