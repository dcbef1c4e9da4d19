import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { escapeRegex } from "../../util/index.js";

/** A name that one side gives and another spells in the same way. */
export interface Seam {
  /** The part that gets renamed. */
  word: string;
  /** All the ways in which it is written, if there are several. */
  spellings?: string[];
  /** The lines that give it, and those of other files that depend on it. */
  gives: RegExp;
  uses: RegExp;
  /** A look-behind for the places where it is renamed, if code uses the word for other things too. */
  after?: string;
  /** The lines in which a twin renames the word, if it is a common one. */
  mends?: RegExp;
  /** What else a dependent file must hold. */
  within?: RegExp;
  /** Where a new file takes the name away, and no old one is edited: its path and text. Without `to`, it is removed. */
  step?(to?: string): [path: string, text: string];
}

/**
 * Where to plant one sort of break. These know nothing of the product's patterns or search: they go by plain text,
 * so they are kept to names that are unlikely to have a namesake.
 */
export interface Sort {
  variant: string;
  providers: RegExp;
  consumers: RegExp;
  seams(text: string, path: string): Seam[];
  /** All the provider files that give it are edited. Otherwise it must have just one. */
  many?: true;
  /** There are no sides: it stands only as a string in three or more files, and all but one are edited. */
  leavesOne?: true;
  /** Deleting its line leaves the file sound. */
  removable?: RegExp;
}

const code = /\.(go|py|rb|php|java|kt|cs|rs|[cm]?[jt]sx?|vue|svelte|html|erb|twig)$/;
const browser = /\.([jt]sx?|vue|svelte|html)$/;
const deployment = /(^|\/)(\.env[\w.-]*|Dockerfile[\w.-]*)$|\.ya?ml$/;

const all = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match.slice(1) as string[]);
const whole = (word: string) => new RegExp(`(?<![\\w-])${escapeRegex(word)}(?![\\w-])`);
const quoted = (word: string) => new RegExp(`["'\`]${escapeRegex(word)}["'\`]`);

const leavesOf = (value: unknown, above: string[] = []): string[][] =>
  value && typeof value === "object" && !Array.isArray(value)
    ? Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...above, key]))
    : [above];

/** The keys of a data file whose last part stands on one line only. */
function keySeams(text: string, path: string): Seam[] {
  const data = path.endsWith(".toml") ? parseToml(text) : path.endsWith(".json") ? JSON.parse(text) : parseYaml(text);
  const leaves = leavesOf(data).filter((keys) => /^\w+([._-]\w+)+$/.test(keys.join(".")));
  return leaves.flatMap((keys) => {
    const last = keys.at(-1) ?? "";
    const gives = new RegExp(`^\\s*"?${escapeRegex(last)}"?\\s*[:=]`);
    const uses = new RegExp(`(["'\`]|\\$\\{|\\.Values\\.)${escapeRegex(keys.join("."))}(?![\\w.-])`);
    return leaves.filter((other) => other.at(-1) === last).length === 1 ? { word: last, gives, uses, mends: uses } : [];
  });
}

/** A browser application has paths of its own, for its pages and its modules. */
const pages = "from [\"']|import|to=|href|[pP]ath[:=]|Route\\(|navigate|push\\(|redirect";

function routeSeams(text: string): Seam[] {
  const declared =
    /(?:\b(?:get|post|put|patch|delete|route|path|handle\w*)|Mapping)\(["'](?:[A-Z]+ )?([\w/:{}<>-]+)["'](?=\s*,|\)\]?$)/gim;
  return all(text, declared).flatMap(([path = ""]) => {
    const parts = path.split("/").filter(Boolean);
    const word = parts.findLast((part) => /^[a-z][\w-]{3,}$/.test(part));
    const asked = parts.map((part) => (/[:{<]/.test(part) ? "[^/]+" : part)).join("/");
    const uses = new RegExp(`^(?!.*(${pages}))(?=.*(/${asked}/?["'\`?]))`);
    return word && path.includes("/")
      ? {
          word,
          gives: new RegExp(`["' ]${escapeRegex(path)}["']`),
          uses,
          after: "(?<=[/\"'])",
          mends: new RegExp(`/${word}\\b`),
        }
      : [];
  });
}

const isQuery = /\b(SELECT|UPDATE|INSERT)\b/;
const tablesIn = (text: string) => all(text, /CREATE TABLE (?:IF NOT EXISTS )?["`]?(\w+)["`]?\s*\(([^;]*)/gi);
const stepAfter = (path: string, statement: string): [string, string] => [
  posix.join(posix.dirname(path), "9999_tidy.sql"),
  `${statement};\n`,
];

const columnSeams = (text: string, path: string): Seam[] =>
  tablesIn(text).flatMap(([table = "", body = ""]) =>
    all(body, /^\s+["`]?([a-z]+(?:_[a-z]+)+)["`]? /gm).map(([word = ""]) => ({
      word,
      gives: new RegExp(`^\\s+["\`]?${word}["\`]? +(?!=)\\w`),
      uses: whole(word),
      within: new RegExp(`(FROM|UPDATE|INTO)\\s+["\`]?${table}\\b`),
      step: (to) =>
        stepAfter(path, `ALTER TABLE ${table} ${to ? `RENAME COLUMN ${word} TO ${to}` : `DROP COLUMN ${word}`}`),
    })),
  );

const tableSeams = (text: string, path: string): Seam[] =>
  tablesIn(text).map(([word = ""]) => ({
    word,
    gives: new RegExp(`CREATE TABLE .*\\b${word}\\b`, "i"),
    uses: new RegExp(`(FROM|UPDATE|INTO|JOIN)\\s+["\`]?${word}\\b`),
    after: `(?<=(FROM|UPDATE|INTO|JOIN|TABLE|from|update|into|join)\\s+["\`]?|^\\s*(?=\\w+( \\w+)?$))`,
    within: isQuery,
    step: (to) => stepAfter(path, to ? `ALTER TABLE ${word} RENAME TO ${to}` : `DROP TABLE ${word}`),
  }));

/** A sort whose names are the first group of a pattern. */
const named = (pattern: RegExp, seam: (word: string) => Omit<Seam, "word">) => (text: string) =>
  all(text, pattern).map(([word = ""]) => ({ word, ...seam(word) }));

const camelCase = (word: string): string => word.replace(/_(\w)/g, (_, letter) => letter.toUpperCase());
const jsonName = (name: string) => `(?:json:|Property\\w*\\(|rename = )"${name}[",]`;
const queries = new RegExp(`${code.source}|\\.(sql|xml)$`);

export const sorts: Sort[] = [
  {
    variant: "route",
    providers: /\.(go|py|rb|php|java|kt|cs|rs)$|(^|\/)(server|backend)\/.*\.[jt]s$/,
    consumers: new RegExp(`^(?!\\.github).*(${browser.source}|\\.(ya?ml|sh|conf)$)`),
    seams: routeSeams,
    removable: /^\s*[^@#[\s].*\);?$/,
  },
  {
    variant: "variable",
    providers: code,
    consumers: deployment,
    many: true,
    seams: named(/(?:env\.|["'])([A-Z]+(?:_[A-Z]+)+)\b/g, (word) => ({
      gives: whole(word),
      uses: new RegExp(`^[\\s-]*(name: ${word}$|(ENV )?${word}[:=](?!"?\\$\\())`),
    })),
  },
  {
    variant: "config-key",
    providers: /(^|\/)(application|values|config)[\w.-]*\.(ya?ml|toml)$/,
    consumers: /./,
    seams: keySeams,
  },
  { variant: "column", providers: /\.sql$/, consumers: queries, seams: columnSeams },
  { variant: "table", providers: /\.sql$/, consumers: queries, seams: tableSeams },
  {
    variant: "json-field",
    providers: /\.(go|java|kt|cs|rs)$/,
    consumers: browser,
    seams: named(new RegExp(jsonName("([a-z]+(?:[_A-Z][a-z]+)+)"), "g"), (word) => ({
      gives: new RegExp(jsonName(word)),
      uses: new RegExp(`\\.${word}\\b(?!\\()|^\\s*${word}\\??:`),
    })),
  },
  {
    variant: "protobuf-field",
    providers: /\.proto$/,
    consumers: browser,
    seams: named(/ ([a-z]+(?:_[a-z]+)+) = \d/g, (word) => ({
      spellings: [word, camelCase(word), camelCase(`_${word}`), camelCase(`Get_${word}`)],
      gives: new RegExp(` ${word} = \\d`),
      uses: new RegExp(`\\.(${word}|${camelCase(word)})\\b(?!\\()`),
    })),
  },
  {
    variant: "event",
    providers: code,
    consumers: code,
    many: true,
    seams: named(/emit\(["']([a-z]+(?:[-:_A-Z][a-z]+)+)["']/g, (word) => ({
      gives: new RegExp(`emit\\(["']${word}["']`),
      uses: new RegExp(`on\\(["']${word}["']|@${word}=`),
    })),
  },
  {
    variant: "translation-key",
    providers: /(^|\/)en([-_]US)?(\/\w+)?\.json$/,
    consumers: code,
    seams: keySeams,
    removable: /": ".*",$/,
  },
  {
    variant: "partial-rename",
    leavesOne: true,
    providers: code,
    consumers: code,
    many: true,
    seams: named(/(?<!from |import |require\()["']([a-z]+(?:[-_][a-z]+)+)["']/g, (word) => ({
      gives: quoted(word),
      uses: quoted(word),
    })),
  },
];
