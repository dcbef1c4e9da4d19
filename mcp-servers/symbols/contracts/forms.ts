import { capitalised, lineCounter, unique } from "../../../util/index.js";
import type { ChangedFile } from "../../repo/index.js";
import type { CheckFacts } from "../languages/facts/checks.js";
import { codeFactsOf, languages } from "../languages/index.js";
import { holdingCode } from "../languages/unparsed.js";
import { endingIn } from "../paths.js";
import { blank, headsAbove, isAside, wordsOf } from "../source/words.js";
import type { ConsumerForm, Entry, Files, Provider, ProviderForm, Withdrawn } from "./types.js";

const parsed = Object.values(languages).flatMap(({ extensions }) => extensions);

/** The kinds of file that forms are limited to. */
export const anyFile = /./;
export const code = endingIn([...parsed, ...holdingCode]);
export const protoFile = /\.proto$/;
export const sqlFile = /\.sql$/i;
export const migrations = /(?<!\bim)migrat|(^|\/)(alembic|changelogs?|upgrades?)\//i;
/** What the text of an OpenAPI file has. */
export const apiDescription = /^[ \t]*"?(openapi|swagger)"?:/m;
export const inApiDescription = (line: RegExp): ConsumerForm => ({
  files: /\.(ya?ml|json)$/,
  line,
  when: apiDescription,
});

/** Each form that some language lists, with the files of all that list it. */
export function listedForms<Form>(
  listed: (checks: CheckFacts) => Form[] | Form | undefined,
): { form: Form; files: Files }[] {
  const formsOf = (checks?: CheckFacts) => ([] as Form[]).concat((checks && listed(checks)) ?? []);
  const forms = unique(Object.values(languages).flatMap(({ checks }) => formsOf(checks)));
  return forms.map((form) => ({ form, files: { test: (path) => formsOf(codeFactsOf(path)?.checks).includes(form) } }));
}

/** The text with its asides emptied. */
export const withoutComments = (text: string): string => text.replace(/.+/g, (line) => (isAside(line) ? "" : line));

/** A string, or a comment. MySQL runs what follows `/*!`. */
const sqlAside = /('[^'\n]*')|--.*|^[ \t]*#.*|\/\*(?!!)[\s\S]*?(?:\*\/|(?![\s\S]))/gm;

/** SQL is not parsed, and a line's start does not show its comments. Other files stay as they are. */
export const withoutSqlComments = (text: string, path: string): string =>
  sqlFile.test(path) ? text.replace(sqlAside, (whole, string) => string ?? blank(whole)) : text;

/** A form with a pattern in the place of its `NAME`. */
export const withName = ({ source, flags: own }: RegExp, name: string, flags = own): RegExp =>
  new RegExp(
    source.replaceAll("NAME", () => name),
    flags,
  );

/** A consumer's line holds one of these words. */
export const spellingsOf = (gone: Withdrawn): string[] => gone.contract.spellings?.(gone) ?? [gone.name];

export const identity = ({ name, owner }: Entry): string => `${owner?.toLowerCase()} ${name}`;

/** What a global pattern finds. An entry's line is that of its name. */
export function entriesMatching(pattern: RegExp, text: string): Entry[] {
  const lineAt = lineCounter(text);
  return [...text.matchAll(pattern)].flatMap(({ 0: whole, index, groups }) => {
    if (!groups?.name) return [];
    const line = lineAt(index + whole.lastIndexOf(groups.name));
    return {
      name: groups.name,
      owner: groups.owner,
      schema: groups.schema ?? groups.earlierSchema,
      to: groups.to,
      line,
    };
  });
}

export function providersIn(forms: ProviderForm[], path: string, text: string): (Provider & { doubtful: boolean })[] {
  const live = withoutComments(withoutSqlComments(text, path));
  return forms
    .filter(({ files, when }) => files.test(path) && (when?.test(live) ?? true))
    .flatMap(({ read, under, open, doubtful = false }) => {
      const entries = read instanceof RegExp ? entriesMatching(read, live) : read(live, path);
      const owned = under && entries.length ? ownedBy(entriesMatching(under, live), entries) : entries;
      return owned.map((entry) => ({ open, ...entry, path, doubtful }));
    });
}

const ownedBy = (headers: Entry[], entries: Entry[]): Entry[] =>
  entries.flatMap((entry) => {
    const header = headers.findLast(({ line }) => line <= entry.line);
    return header ? { ...entry, owner: header.name, schema: header.schema } : [];
  });

/** `max-retries` as code in several languages would write it. */
export function caseStyles(name: string): string[] {
  const words = wordsOf(name);
  const pascal = words.map(capitalised).join("");
  const camel = pascal.charAt(0).toLowerCase() + pascal.slice(1);
  return unique([name, camel, pascal, `get${pascal}`, `Get${pascal}`, words.join("_")]);
}

/** The texts of the lines that open the blocks around a line, innermost first. */
export const headersAbove = (lines: string[], line: number): string[] =>
  headsAbove(lines, line - 1).map((index) => lines[index] ?? "");

/** For each removed line, the head line that takes its place if its block was replaced line for line. */
export function replacedLines({ hunks }: ChangedFile): Map<number, number> {
  const places = new Map<number, number>();
  for (const { lines } of hunks) {
    let offset = 0;
    for (const { kind, oldLine, newLine } of lines) {
      if (kind === "-") places.set(oldLine, newLine + offset);
      offset = kind === "-" ? offset + 1 : 0;
    }
  }
  return places;
}
