import { stripVTControlCharacters } from "node:util";
import { singleLine, unsafeCharacter } from "../../util/index.js";

const unsafeCharacters = new RegExp(unsafeCharacter, "gu");

/** Text from a change or a model, made safe for a terminal: no escapes, control characters or direction overrides. */
export const inert = (text: string): string =>
  stripVTControlCharacters(text).replace(/\r\n?/g, "\n").replace(unsafeCharacters, "\ufffd");

export const oneLine = (text: string): string => singleLine(inert(text));

/** A code span that holds any text. */
export function codeSpan(text: string): string {
  const code = oneLine(text);
  const ticks = "`".repeat(longestTickRun(code) + 1);
  return code.includes("`") ? `${ticks} ${code} ${ticks}` : `${ticks}${code || " "}${ticks}`;
}

/** A fenced block that holds any text. */
export function codeBlock(text: string, info = ""): string {
  const fence = "`".repeat(Math.max(3, longestTickRun(text) + 1));
  return `${fence}${info}\n${inert(text)}\n${fence}`;
}

/**
 * One line of Markdown that shows the text and does nothing: no HTML, link, image, mention, issue reference or
 * quick action. Simple code spans are kept, since nothing acts inside them.
 */
export function inertMarkdown(text: string): string {
  return oneLine(text)
    .split(/(?<![`$])(`[^`|]+`)(?!`)/)
    .map((part, index) =>
      index % 2
        ? part
        : part
            .replace(/[\\`*_[\]|~$]|^[-+=/#]/g, "\\$&")
            .replace(/[@#!%&](?=\S)|:(?=\/\/)|www(?=\.)/gi, "$&\u200b")
            .replace(/</g, "&lt;")
            .replace(/>/g, "&gt;"),
    )
    .join("");
}

/** The parts of a text, with each name in backticks put through `code`. A fenced block stays as it is. */
export const withCodeSpans = <Code>(text: string, code: (name: string) => Code): (string | Code)[] =>
  text.split(/(?<!`)`([^`\n]+)`/).map((part, index) => (index % 2 ? code(part) : part));

const longestTickRun = (text: string) =>
  (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
