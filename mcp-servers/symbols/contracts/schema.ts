import { anyLetters } from "../source/letters.js";
import { anyFile, code, entriesMatching, headersAbove, migrations, sqlFile } from "./forms.js";
import type { Contract, Entry, ProviderForm, Scene, Verdict } from "./types.js";

/** In these patterns a word in capitals between angle brackets stands for a name, and names its group. */
const expanded = ({ source }: RegExp, space: string, written: (name: string, group: string) => string) =>
  source
    .replaceAll(" ", space)
    .replace(/<(NAME|OWNER|TO)>/g, (_, group) => written(`(?<${group.toLowerCase()}>\\w+)`, group));

/** An SQL name, perhaps quoted or under a schema. */
const sqlName = (name: string, schema = "\\w+") => `(?:["\`[]?${schema}["\`\\]]?\\.)?["\`[]?${name}(?!\\w)["\`\\]]?`;
const sql = (pattern: RegExp) =>
  anyLetters(
    expanded(pattern, "\\s+", (name, group) => sqlName(name, group === "NAME" ? "(?<schema>\\w+)" : undefined)),
    "gim",
  );

/** A call is given its schema earlier in its chain, or as a later argument. A line goes on after a comma. */
const schemaInChain = /(?:\bwithSchema\(["'](?<earlierSchema>\w+)["']\)\s*\.?)?/;
const schemaArgument =
  /(?=(?:(?:[^()\n]|(?<=,[ \t]{0,80})\n|\([^()]*\)){0,200}?\bschema\s*[:=]\s*["'](?<schema>\w+))?)/;

/** For the strings and symbols that are given to a migration library. */
function call(pattern: RegExp): RegExp {
  const written = expanded(pattern, "\\s*", (name) => `(?:\\w+[:=]\\s*)?["':]${name}["']?`);
  return anyLetters(schemaInChain.source + written + schemaArgument.source, "gi");
}

const migration = new RegExp(`${migrations.source}|${sqlFile.source}`, "i");
/** Outside a folder of migrations, a step is known by its version: `V2__a.sql`, `002_a.sql` or `002_a/up.sql`. */
const applied = new RegExp(`${migrations.source}|(^|/)v?\\d[^/]*\\.sql$|[/._-]up\\.sql$`, "i");
/** The folder of a step's series. A report's name can start with a number too. */
const seriesOf = (path: string) => (applied.test(path) ? path.replace(/[^/]*(\/up\.sql)?$/i, "") : undefined);
const rollbackFile = /(^|[/._-])(down|rollback|undo|revert)(\/|\.\w+$)|(^|\/)U\d+\w*__/i;
const rollback =
  /^.*(\b(def|function|func|async|void|fn|const) (self\.|safe)?down(grade\w*)?\b|\bfunc down(?!load)|\bexports\.down\b|^[ \t]*down\s*[:(]|^[ \t]*rollback: func|\+(goose|migrate) down|migrate:down|\breverse_sql\b|\.down (do|\{))/im;

/** A migration up to the part that undoes it. */
const forward = (text: string, path: string) =>
  rollbackFile.test(path) ? "" : text.slice(0, rollback.exec(text)?.index);

const step = (read: ProviderForm["read"], more: Partial<ProviderForm> = {}): ProviderForm => ({
  files: migration,
  read,
  ...more,
});

const altered = sql(/\bALTER TABLE (?:IF EXISTS )?(?:ONLY )?<NAME>/);
const built = call(/(?:Schema::table|\.(?:alterT|t)able|batch_alter_table|change_table)\(? <NAME>/);
const created = sql(/\bCREATE (?:OR REPLACE )?(?:TABLE|VIEW) (?:IF NOT EXISTS )?<NAME>/);
/** How an ORM's model names its table. */
const tableMark =
  /(?:__tablename__\s*=|\bdb_table\s*=|@Table\(\s*name\s*=|@@map\(|\$table\s*=|table_name\s*=|\[Table\()/;
const mapped = anyLetters(`${tableMark.source}\\s*["'](?<name>\\w+)`, "g");

const beforeTable = "\\b(?:FROM|JOIN|INTO|UPDATE)\\s+";
const queried = sql(new RegExp(`${beforeTable}(?!SET\\b)<NAME>(?!\\()(?=(?: (?:AS )?<TO>)?)`));
const statementReach = 40;
const opening = /\b(SELECT|INSERT\s+(OR\s+\w+\s+)?INTO|UPDATE\s+\S+(\s+SET\b|\s*$)|DELETE\s+FROM)/i;

/** The SQL statement around a line: from its opening word to the end of its string. */
function statementAt({ use, lines }: Scene): string {
  const ends = (text: string) =>
    /;\s*$|^\s*$|("""|[`"'])\s*[,)]*\s*$/.test(text) && !/^\s*(["`])\w+\1,?\s*$/.test(text);
  let [first, last] = [use.line - 1, use.line - 1];
  while (!opening.test(lines[first] ?? "")) {
    if (--first < 0 || use.line - first > statementReach || ends(lines[first] ?? "")) return "";
  }
  while (last < lines.length && last - use.line < statementReach && !ends(lines[last] ?? "")) last++;
  return lines.slice(first, last + 1).join("\n");
}

const sameName = (a = "", b = "") => a.toLowerCase() === b.toLowerCase();

/** Whether the line is part of the schema itself, or the name is still provided and no migration has dropped it. */
const isUnaffected = ({ gone, use, providers }: Scene) =>
  migrations.test(use.path) ||
  use.path === gone.path ||
  (applied.test(use.path) && seriesOf(use.path) === seriesOf(gone.path)) ||
  providers.some(
    ({ name, owner, path }) =>
      sameName(name, gone.name) &&
      sameName(owner, gone.owner) &&
      (!gone.retracted || (path === use.path && sqlFile.test(path))),
  );

const isDefault = (schema = "public") => /^(public|dbo|main)$/i.test(schema);
const sameSchema = (a?: string, b?: string) => sameName(a, b) || (isDefault(a) && isDefault(b));
const tableOf = ({ name, owner }: Entry) => owner ?? name;

/** The most that a use can prove, going by the schemas under which its statement names the table. */
function bySchema({ gone, providers }: Scene, own: Entry[]): Verdict {
  const schemas = own.length ? own.map(({ schema }) => schema) : [undefined];
  if (schemas.some((schema) => sameSchema(schema, gone.schema))) return "proven";
  const made = providers.filter((one) => migration.test(one.path) && sameName(tableOf(one), tableOf(gone)));
  const isMadeIn = (schema?: string) => made.some((one) => sameSchema(one.schema, schema));
  // The connection decides where a plain name is looked up, so it may be the same table unless both were made.
  const isAnother = (schema?: string) => (schema && gone.schema) || [schema, gone.schema].every(isMadeIn);
  return schemas.every(isAnother) ? "unrelated" : "doubtful";
}

interface Statement {
  text: string;
  /** The tables that it names, and those of them that are called as the one that changed. */
  named: Entry[];
  own: Entry[];
}

/** What tables and columns have in common. */
const inDatabase = (judge: (scene: Scene, statement: Statement) => Verdict) =>
  ({
    kind: "column",
    forward,
    applied,
    removal: "proven",
    judge(scene) {
      if (isUnaffected(scene)) return "unrelated";
      const text = statementAt(scene);
      const named = entriesMatching(queried, text);
      const own = named.filter(({ name }) => sameName(name, tableOf(scene.gone)));
      const most = bySchema(scene, own);
      const verdict = most === "unrelated" ? most : judge(scene, { text, named, own });
      return verdict === "proven" ? most : verdict;
    },
  }) satisfies Partial<Contract>;

function judgeTable({ gone, use, mentions }: Scene, { own }: Statement): Verdict {
  const isQueried = own.some(({ name }) => name === gone.name);
  if (!isQueried && !/table|knex|@@map/i.test(use.text.replaceAll(gone.name, ""))) return "unrelated";
  // A query or a script can make a table of that name for itself.
  const makes = anyLetters(`\\b${gone.name}\\s+AS\\s*\\(|CREATE\\s.*\\b${gone.name}\\b`, "i");
  return mentions.some(({ path, text }) => !migration.test(path) && makes.test(text)) ? "doubtful" : "proven";
}

export const tables: Contract = {
  ...inDatabase(judgeTable),
  noun: "table",
  providers: [
    { files: migration, read: created },
    { files: anyFile, read: mapped, doubtful: true },
  ],
  retractions: [
    step(sql(/\bDROP TABLE (?:IF EXISTS )?<NAME>/)),
    step(sql(/\b(?:ALTER|RENAME) TABLE (?:IF EXISTS )?<NAME> (?:RENAME )?TO <TO>/)),
    step(call(/(?:\bdrop_?table(?:IfExists)?|Schema::drop(?:IfExists)?)\(? <NAME>/)),
    step(call(/(?:\brename_?table|Schema::rename)\(? <NAME>, <TO>/)),
  ],
  consumers: [
    { files: anyFile, line: new RegExp(beforeTable + sqlName("NAME(?![.(])"), "i") },
    {
      files: new RegExp(`${code.source}|\\.prisma$`),
      line: new RegExp(`(DB::table|\\bknex|${tableMark.source})[\\s(]*["']NAME["']`),
    },
    { files: anyFile, line: /^\s*NAME(\s+\w+)?\s*$/ },
  ],
};

function judgeColumn({ gone, use, lines }: Scene, { text: statement, named, own }: Statement): Verdict {
  const qualifiers = [
    ...use.text.matchAll(anyLetters(`(?:(\\w+)["\`]?\\.|(?<![\\w:@$#{.]))["\`]?\\b${gone.name}\\b`, "g")),
  ];
  const isOurs = (qualifier?: string) => own.some(({ name, to }) => qualifier === name || (to && qualifier === to));
  if (own.length && !anyLetters(`\\bAS\\s+["\`]?${gone.name}\\b`, "i").test(statement)) {
    if (qualifiers.some(([, qualifier]) => isOurs(qualifier))) return "proven";
    if (qualifiers.every(([, qualifier]) => qualifier)) return "unrelated";
    return own.length === named.length ? "proven" : "doubtful";
  }
  if (named.length) return "unrelated";
  // A model is named after its table, most often in the singular. A query builder names it a few lines up.
  const stem = (gone.owner ?? "").replace(/(ies|e?s)$/, "").replaceAll("_", "_?");
  const namesTable = new RegExp(
    `((class|struct|model|type|table\\w*|from)\\W+${stem}(y|ies|e?s?)\\b|\\b${stem}[ye]?(::|\\.objects))`,
    "i",
  );
  const isColumn = new RegExp(`["'\`:.]${gone.name}["'\`,;]|^\\s*${gone.name}\\s*(:.*)?=.*(column|field)`, "i");
  const near = [...headersAbove(lines, use.line), ...lines.slice(Math.max(use.line - 6, 0), use.line)];
  return isColumn.test(use.text) && near.some((text) => namesTable.test(text)) ? "doubtful" : "unrelated";
}

export const columns: Contract = {
  ...inDatabase(judgeColumn),
  noun: "column",
  providers: [
    {
      files: migration,
      under: created,
      read: sql(
        /^[\t\x20]+<NAME> (?:\w*(?:int|char|text|date|time|bool|serial|json|uuid|blob)|numeric|decimal|real|float|double)/,
      ),
    },
    {
      files: migration,
      under: altered,
      read: sql(/\b(?:ADD (?:COLUMN )?(?:IF NOT EXISTS )?|RENAME (?:COLUMN )?\S+ TO )<NAME>/),
    },
    {
      files: anyFile,
      under: mapped,
      read: anyLetters(
        /(?:@Column\(\s*name\s*=\s*"|^[ \t]+(?=\w+(?::.*)? = (?:\w+\.)?(?:mapped_c|C)olumn\())(?<name>\w+)/gm,
      ),
      doubtful: true,
    },
  ],
  retractions: [
    step(sql(/\bRENAME (?:COLUMN )?<NAME> TO <TO>/), { under: altered }),
    step(sql(/\bDROP (?:COLUMN (?:IF EXISTS )?|(?=\w+\s*[,;]))(?!DEFAULT\b)<NAME>/), { under: altered }),
    step(call(/(?<!batch_op\.|table\.|>|\bt\.)\b(?:drop|remove)_?column\(? <OWNER>, <NAME>/)),
    step(call(/\brename_?column\(? <OWNER>, <NAME>, <TO>/)),
    step(call(/\bop\.alter_column\( <OWNER>, <NAME>(?:(?!\bop\.)[^;]){0,200}?(?=new_column_name)<TO>/)),
    step(call(/(?:->|table\.|batch_op\.|\bt\.)(?:drop_?column|remove\b)\(? <NAME>/), { under: built }),
    step(call(/(?:->|table\.|\bt\.)rename(?:Column)?\(? <NAME>, <TO>/), { under: built }),
    // Django's names are those of models and fields, which need not be the database's.
    step(call(/\b(?:Remove|Rename)Field\( <OWNER>, <NAME>(?:, <TO>)?/), { doubtful: true }),
  ],
  consumers: [{ files: new RegExp(`${code.source}|\\.(sql|xml|sh|prisma)$`), line: /NAME/ }],
};
