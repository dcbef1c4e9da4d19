import { type Match, splitLines } from "../../repo/index.js";
import { wordOffsets } from "./expressions.js";
import { memberSign } from "./letters.js";

/** `parseHTTPHeader`, `parse_http_header` and `parse-http-header` all give the same three words. */
export const wordsOf = (name: string): string[] =>
  (name.match(/\p{Lu}+(?!\p{Ll})\d*|\p{Lu}?\p{Ll}+\d*|\p{L}+|\d+/gu) ?? []).map((word) => word.toLowerCase());

/** The words of one name that another has too. */
export function sharedWords(name: string, other: string): string[] {
  const words = wordsOf(other);
  return wordsOf(name).filter((word) => words.includes(word));
}

/** As a variable `httpClient` and its type `Client` do. */
export const endAlike = (a: string, b: string): boolean => wordsOf(a).at(-1) === wordsOf(b).at(-1);

export const inCapitals = (name: string): string => wordsOf(name).join("_").toUpperCase();

/** Names of several words that standard libraries and frameworks use all the time. */
const everyday = new Set(
  `to_string to_owned to_vec to_array to_list to_dict to_json to_path_buf as_str as_ref as_bytes as_path as_mut from_str
  from_iter into_iter into_inner is_empty is_some is_none is_valid is_enabled is_file is_dir hash_code get_hash_code for_each
  value_of index_of compare_to starts_with ends_with contains_key try_from try_get_value try_parse add_all add_range put_all
  get_name get_id get_type get_value get_key get_message get_class get_path get_data get_text get_content get_string
  get_instance get_status get_description get_metadata set_name set_value set_id set_type set_up tear_down file_name
  serve_http marshal_json unmarshal_json write_string read_all read_file write_file dispose_async model_dump`.split(
    /\s+/,
  ),
);

/** A name that unrelated code is unlikely to share. */
export function isDistinctive(name: string): boolean {
  const words = wordsOf(name);
  return words.length > 1 && name.length >= 6 && !/^__\w+__$/.test(name) && !everyday.has(words.join("_"));
}

/** For files that are not parsed. */
export const looksLikeComment = (line: string): boolean => /^\s*(\/\/|\/\*|\*(\s|\/|$)|#(\s|$)|<!--|--\s)/.test(line);

/** A comment, or a line too long for anyone to have written. */
export const isAside = (line: string): boolean => line.length > maxLineLength || looksLikeComment(line);

export const opensImport = (line: string): boolean =>
  /^\s*(import\b|from\s+\S+\s+import\b|(pub(\(\w+\))?\s+)?use\s|using\s+[\w.\s=]+;|#\s*include)/.test(line);

/** An import, a list of exports, or the line that names a file's package. */
export const looksLikeImport = (line: string): boolean =>
  opensImport(line) || /^\s*(export\s+(type\s+)?[{*]|package\s|namespace\s)/.test(line);

const qualifies = new RegExp(`^${memberSign}`);

/** Whether a line can declare the name, as far as its text shows. It spares the parsing of files that only use it. */
export function mayDeclare(line: string, name: string): boolean {
  if (looksLikeComment(line.replace(/^\s*(\/\*.*?)?\*\//, "")) || opensImport(line)) return false;
  return wordOffsets(line, name).some((index) => {
    const [before, after] = [line.slice(0, index), line.slice(index + name.length)];
    if (/(\b(return|new|await|throw|yield|else|in|go|defer)|->|=>|&&|[-+=(!.|"'])\s*[&*]?$/.test(before)) return false;
    // A label of a switch, and not the case of an enum.
    if (/\bcase\s+$/.test(before) && /^[\w\s,.|]*(:|->|=>)/.test(after)) return false;
    if (
      qualifies.test(after) ||
      (/:\s*$/.test(before) && !before.endsWith("::") && !/\b(public|private|protected):/.test(before))
    )
      return false;
    if (/,\s*$/.test(before)) return !/[(=]/.test(before) || /^\s*=[^=]/.test(after);
    return before.trim() !== "" || !/^\(.*\);\s*$/.test(after);
  });
}

/** Whether a line plainly declares a name. */
export const declares = (text: string, word: string): boolean =>
  /\b(class|def|fn|fun|func|function|public|private|protected|internal|override)\s/.test(text) &&
  mayDeclare(text, word);

/** Beyond this a line is data or a bundle, which nobody wrote, and patterns would be slow on it. */
export const maxLineLength = 1000;

/** For a pattern: a text on one line between two of these marks, in which a backslash escapes. */
export const quotedBy = (mark: '"' | "'"): string => String.raw`${mark}(?:\\.|[^${mark}\\\n])*${mark}`;

/** For a pattern: such a text in either kind of mark. */
export const quotedText = `${quotedBy('"')}|${quotedBy("'")}`;

/** As most languages write one. For text that is not parsed. */
export const stringLiteral = new RegExp([quotedText, "`[^`]*`"].join("|"), "g");

const otherToken = /\/\/.*|\/.*\/|#.*|\b(?:return|throw|yield|break|continue)[ \t]*\n|[\w$]+|[-+*/<>=!&|]+|\S/;
const token = new RegExp(`${stringLiteral.source}|${otherToken.source}`, "g");

/** Texts, comments and what may be a regular expression are single tokens, and so is the end of a line where that could end a statement. */
export const tokensIn = (text: string): string[] => text.match(token) ?? [];

/** Spaces in place of a text, so that every offset and line stays where it was. */
export const blank = (text: string): string => text.replace(/[^\n]/g, " ");

/** -1 for a blank line. */
export const indentOf = (line = ""): number => line.search(/\S/);

/** The indexes of the lines that open the blocks around one, innermost first, going by indentation. */
export function headsAbove(lines: string[], index: number): number[] {
  const heads: number[] = [];
  let indent = indentOf(lines[index]);
  for (let above = index - 1; above >= 0 && indent > 0; above--) {
    const depth = indentOf(lines[above]);
    if (depth < 0 || depth >= indent || lines[above]?.trim() === "{") continue;
    indent = depth;
    heads.push(above);
  }
  return heads;
}

/** What the first group of a global pattern holds in each match. */
export const capturesOf = (text: string, pattern: RegExp): string[] =>
  Array.from(text.matchAll(pattern), ([, first = ""]) => first);

/** The lines of a file that hold one of the words and pass a test. */
export function linesHolding(
  path: string,
  whole: string,
  words: string[],
  test: (line: string, word: string) => boolean,
): Match[] {
  if (!words.some((word) => whole.includes(word))) return [];
  return splitLines(whole).flatMap((text, index) =>
    words.some((word) => text.includes(word) && test(text, word)) ? { path, line: index + 1, text } : [],
  );
}

/** For a pattern: the words with which a function fails. */
export const failingWords = "throw|raise|panic|bail|Err";

/** For a pattern: words that may stand before a bracket, and never name a call. */
export const callLikeKeywords = "if|elif|for|while|switch|catch|return|async|function|func|lambda|sizeof|in|not|and|or";

/** For a pattern: what loggers are called. */
export const loggerNames = "log|logger|logging|slog|console";
