import { readsAsWord } from "./values.js";

/** A value that was taken for a secret, and where it stands. */
interface Suspect {
  value: string;
  /** Its line, up to the value. */
  before: string;
  text: string;
  /** False for a provider's token, which its shape gives away whatever it is called. */
  isKnownByName: boolean;
}

/** Meant to be committed. Such a value is masked all the same, since a wrong guess here must leak nothing. */
export const isHarmless = (suspect: Suspect): boolean =>
  isPublic(suspect) ||
  (suspect.isKnownByName && [isReference, isCiphertext, asksToBeChanged, isOtherAttribute].some((is) => is(suspect)));

/** In `<a class="token" href="…">` the name is one attribute's value, and says nothing of where the tag leads or how it looks. */
const isOtherAttribute = ({ before }: Suspect) =>
  /["'] (href|src|id|for|name|class|style|title|alt|type)=["']?$/i.test(before);

/** A default such as `ch4n63m3`. */
const asksToBeChanged = ({ value }: Suspect) =>
  /(ch[a4]n[g69][e3]|r[e3]p[l1][a4]c[e3])[_-]?(m[e3]|[i1][t7]|[t7]h[i1][s5])/i.test(value);

const store =
  /^(?:(?:vault|env|file|ssm|keyring|keychain|secrets?(?:manager|ref)?|aws-?sm|gsm|akv|bws?|sops|exec|cmd)[:(]|os\.environ\/|@Microsoft\.KeyVault|projects\/[^/]+\/(?:secrets|locations)\/|alias\/)/i;

/** It says where the secret is kept: in a store, a variable or a Kubernetes Secret. */
function isReference({ value, before }: Suspect): boolean {
  const parts = value.split(/[-_./:#]/);
  const isName = parts.length > 1 && parts.every((part) => part.length <= 12 || /^[a-z]+$/.test(part));
  const isVariable = /^[A-Z0-9_]+$/.test(value) && /(^|_)(PASS|PASSWORD|PWD|SECRET|KEY|TOKEN)(_|\d*$)/.test(value);
  // People make passwords of words too, but not keys.
  const isResource = !/(pass\w*|pwd)\W*$/i.test(before) && parts.filter(readsAsWord).length >= 2;
  const isCalledOne = /(existing|pull|tls)[_-]?secret\W*$/i.test(before) && /^[a-z0-9.-]+$/.test(value);
  return store.test(value) || (isName && (isVariable || isResource || isCalledOne));
}

/** dotenvx and its like, EJSON, Jenkins, AWS KMS, Google KMS, Fernet, Windows DPAPI, Pulumi and Rails. */
const encrypted =
  /^(?:(?:encrypted|enc|crypt|kms|aes[\w-]*)[:(]|EJ\[\d:|\{AQAA|AQ[IE][CB]AH|CiQA.{60}|gAAAAA|AQAAANCMnd8|v1:[\w+/]{16}:|[\w+/=]+--[\w+/=]{16,24}--)/i;
/** Django, Werkzeug, PostgreSQL, MySQL and ASP.NET. */
const hashed =
  /^(?:(?:pbkdf2|scrypt|argon2|bcrypt)\w*[$:]|SCRAM-SHA-\d+\$|md5[\da-f]{32}$|\*[\dA-F]{40}$|AQAAAA[EI]AA)/;

function isCiphertext({ value, before, text }: Suspect): boolean {
  const isSealed = /^Ag[\w+/=]{80}/.test(value) && /encryptedData|sealed/i.test(text);
  const isCalledSo = /(?<![a-z])(encrypted|hashed|sealed)[\w.-]*\W*$|[a-z](Encrypted|Hashed)\w*\W*$/.test(before);
  return isSealed || encrypted.test(value) || hashed.test(value) || (isCalledSo && value.length >= 24);
}

/** Stripe, Mapbox, PostHog, Supabase, Datadog, RevenueCat, LaunchDarkly, and an Ethereum address. */
const publishable =
  /^(?:pk[_.]|phc_|sb_publishable_|pub[\da-f]{32}$|(?:appl|goog)_[A-Za-z]{27}$|mob-[\da-f-]{36}$|0x[\da-fA-F]{40}$)/;
/** The keys that Azure's emulators have everywhere. */
const wellKnown = /^(?:Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1|C2y6yDjf5\/R\+ob0N8A7Cgv30VRDJIWEH)/;
const publicName =
  /(?:(?:NEXT|EXPO|NUXT)_PUBLIC_|publishable|public[_-]?(?:api|token)|anon[_-]|search[_-]?only|verification|data-cf-beacon|badge\.svg)(?![\w-]*(?:secret|pass|private))[\w-]*[\W\w]{0,14}$/i;

/** Every visitor's browser or app is given it. */
function isPublic({ value, before, text, isKnownByName }: Suspect): boolean {
  if (value.startsWith("eyJ")) return claimsOf(value).includes('"role":"anon"');
  // The same shape also opens paid services, so the settings around it must show whose it is.
  if (value.startsWith("AIza")) {
    const isFirebase = /auth_?domain|mobilesdk_app_id|GOOGLE_APP_ID|messaging_?sender_?id/i.test(text);
    const isItsKey = /(\b|firebase\w*)(api_?key|current_key)\W*$|^\s*<string>$/i.test(before);
    return (isFirebase && isItsKey) || /maps\.googleapis\.com\/maps\/api\/js|google\.com\/maps\/embed/.test(before);
  }
  if (/X-Amz-Credential=$/i.test(before) || publishable.test(value) || wellKnown.test(value)) return true;
  if (!isKnownByName) return false;
  const isDocSearch = /\bapiKey\W*$/.test(before) && /\bappId\b/.test(text) && /\bindexName\b/.test(text);
  const isFingerprint = /(gpg|pgp|signing)[_-]?key\W*$/i.test(before) && /^(0x)?([\dA-F]{16}|[\dA-F]{40})$/.test(value);
  return isDocSearch || isFingerprint || publicName.test(before);
}

const claimsOf = (token: string) => Buffer.from(token.split(".")[1] ?? "", "base64url").toString("latin1");
