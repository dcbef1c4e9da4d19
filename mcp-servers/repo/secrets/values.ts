import { isMasked } from "./mask.js";

export const isDummyToken = (value: string): boolean =>
  /example|sample|dummy|placeholder|redacted|your[_-]|[_-](?:fake|test|mock)|xxxxx|1234567|abcdefg/i.test(value) ||
  /(.)\1{7}/.test(value);

export const isRealPassword = (value: string): boolean =>
  !isPlaceholder(value) &&
  /[A-Za-z]/.test(value) &&
  (looksRandom(value) || (/\d/.test(value) && !/^[a-z]+\d?(?:[_.:/-][a-z]*\d{0,3})+$/i.test(value)));

export const isRealKey = (value: string): boolean => value.length >= 16 && !isPlaceholder(value) && looksRandom(value);

const isPlaceholder = (value: string): boolean =>
  isDummyToken(value) ||
  isMasked(value) ||
  value.replace(/p[a@]ssw(?:[o0]r)?d|secret/gi, "").length < 7 ||
  /^(?:admin|root|user|pass|hunter|foo|bar)\W?\d*$/i.test(value) ||
  /password|secret|test/.test(Buffer.from(value, "base64").toString("latin1")) ||
  /test|fake|mock|demo|change[_-]?(?:me|it)|invalid|wrong|foobar|12345|abc123|qwerty/i.test(value) ||
  // Addresses, hashes, encrypted values and translated labels.
  /:\/\/|^(?:ENC|sha\d+|arn)\b|^\$[\w-]+\$|^\{\w+\}|[^ -~]/.test(value) ||
  // Variables, templates, format strings and paths. A generated value can hold their signs by chance.
  (/^[$%<{[(/~\\]|^\.{1,2}\/|[$#%]\{|\$\(|\{\{|\{\w*\}|%[sdv]\b|\.\.\.|\*\*\*/.test(value) && !isNoise(value));

/** Names are made of words. Generated values switch between capitals, small letters and digits, and spell nothing. */
export function looksRandom(value: string): boolean {
  const pieces = value.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  const isHex = /^[0-9a-f-]{16,}$/i.test(value) && /\d/.test(value) && /[a-f]/i.test(value);
  const switches = pieces.length >= 5 && pieces.join("").length / pieces.length < 3.2;
  return new Set(value).size >= 7 && (isHex || switches || (value.length >= 16 && wordPairShare(value) < 0.45));
}

/** Too random to be code, a path or a template: it is long, or it mixes signs that those seldom do without a space. */
export function isNoise(value: string): boolean {
  const isLong = value.length >= 32 && new Set(value).size >= 20;
  const hasStrayDigit = /\d[a-z]/i.test(value.replace(/0x[\da-f]+/gi, ""));
  const isMixed = value.length >= 16 && hasStrayDigit && new Set(value.match(/[!@#$%^&*+=]/g)).size >= 2;
  return (isLong || isMixed) && wordPairShare(value) < 0.4;
}

export const readsAsWord = (part: string): boolean =>
  /^[a-z]{4,}$/.test(part) && /[g-z]/.test(part) && wordPairShare(part.repeat(2)) >= 0.7;

/** The 200 commonest pairs of letters in identifiers, by first letter. They are 92% of those, and 30% of random pairs. */
const wordPairs = new Set(
  `a:bcdgilmnprstuy b:aeilou c:aehiklortu d:aeiosu e:acdefglmnpqrstvx f:aefio g:einr h:aeiot i:abcdefglmnoprstvz k:e
  l:adeilostuy m:abeimop n:acdefginostu o:bcdfiklmnoprstuvw p:aeiloprstu q:u r:acdegikmnorstuy s:acehiopstu
  t:acehiorstuy u:abceilmnprst v:aei w:aein x:pt y:p z:e`
    .split(/\s+/)
    .flatMap((entry) => [...entry.slice(2)].map((next) => entry[0] + next)),
);

/** How many of the neighbouring letters and digits could be part of a word. Numbers count neither way. */
function wordPairShare(value: string): number {
  const pairs = [...value.matchAll(/(?!\d\d)(?=([A-Za-z\d]{2}))/g)].map(([, pair = ""]) => pair);
  const inWords = pairs.filter((pair) => !/[a-z][A-Z]/.test(pair) && wordPairs.has(pair.toLowerCase()));
  return pairs.length < 6 ? 1 : inWords.length / pairs.length;
}
