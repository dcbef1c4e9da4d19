import { anyLetters } from "../source/letters.js";
import { anyFile, code, entriesMatching, headersAbove, migrations } from "./forms.js";
import type { Contract, ProviderForm, Scene, Verdict } from "./types.js";

/** Makes patterns in which a word in capitals between angle brackets stands for a name, and names its group. */
const notation =
  (space: string, before: string, after: string, flags: string) =>
  ({ source }: RegExp) =>
    anyLetters(
      source
        .replaceAll(" ", space)
        .replace(/<(NAME|OWNER|TO)>/g, (_, group) => `${before}(?<${group.toLowerCase()}>\\w+)${after}`),
      flags,
    );

/** For SQL names, perhaps quoted or under a schema. */
const sql = notation("\\s+", '(?:[\\w"`[\\]]+\\.)?["`[]?', '(?!\\w)["`\\]]?', "gim");
/** For the strings and symbols that are given to a migration library. */
const call = notation("\\s*", `(?:\\w+[:=]\\s*)?["':]`, `["']?`, "gi");

const migration = new RegExp(`${migrations.source}|\\.sql$`, "i");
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

const otherTables = sql(/\b(?:FROM|JOIN|INTO|UPDATE) (?!SET\b)<NAME>(?!\()(?=(?: (?:AS )?<TO>)?)/);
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
      (!gone.retracted || (path === use.path && path.endsWith(".sql"))),
  );

export const tables: Contract = {
  kind: "column",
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
  forward,
  applied,
  consumers: [
    { files: anyFile, line: /\b(FROM|JOIN|INTO|UPDATE)\s+([\w"`[\]]+\.)?["`[]?NAME(?![\w.(])/i },
    {
      files: new RegExp(`${code.source}|\\.prisma$`),
      line: new RegExp(`(DB::table|\\bknex|${tableMark.source})[\\s(]*["']NAME["']`),
    },
    { files: anyFile, line: /^\s*NAME(\s+\w+)?\s*$/ },
  ],
  removal: "proven",
  judge(scene) {
    const { gone, use, mentions } = scene;
    if (isUnaffected(scene)) return "unrelated";
    const statement = statementAt(scene);
    const isQueried = entriesMatching(otherTables, statement).some(({ name }) => name === gone.name);
    if (!isQueried && !/table|knex|@@map/i.test(use.text.replaceAll(gone.name, ""))) return "unrelated";
    // A query or a script can make a table of that name for itself.
    const makes = anyLetters(`\\b${gone.name}\\s+AS\\s*\\(|CREATE\\s.*\\b${gone.name}\\b`, "i");
    return mentions.some(({ path, text }) => !migration.test(path) && makes.test(text)) ? "doubtful" : "proven";
  },
};

function judgeColumn(scene: Scene): Verdict {
  const { gone, use, lines } = scene;
  if (isUnaffected(scene)) return "unrelated";
  const statement = statementAt(scene);
  const named = entriesMatching(otherTables, statement);
  const own = named.filter(({ name }) => sameName(name, gone.owner));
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
  kind: "column",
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
  forward,
  applied,
  consumers: [{ files: new RegExp(`${code.source}|\\.(sql|xml|sh|prisma)$`), line: /NAME/ }],
  removal: "proven",
  judge: judgeColumn,
};
