import { posix } from "node:path";
import { styleText } from "node:util";
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import type { Span } from "../../policies/index.js";
import { abbreviatedCommit, clip } from "../../util/index.js";
import { inert, oneLine } from "./inert.js";
import type { TextOptions } from "./types.js";
import { sideOf } from "./wording.js";

export type Style = Parameters<typeof styleText>[0];

export const pathText = (path: string, { folder }: TextOptions): string =>
  inert(folder ? posix.relative(`/${folder}`, `/${path}`) : path).replace(/[\n\t]/g, " ");

/** The ways in which a terminal report sets text. `paint` and `wrap` take text that is inert already. */
export function pen(options: TextOptions) {
  const { width = 100, color } = options;
  const paint = (style: Style, text: string) => (color ? styleText(style, text, { validateStream: false }) : text);

  /** At words, under the end of `lead`. A word that is too long, such as a path, stays whole. */
  const wrap = (text: string, lead = "") => {
    const indent = stringWidth(lead);
    return lead + wrapAnsi(text, Math.max(24, width - indent)).replaceAll("\n", `\n${" ".repeat(indent)}`);
  };

  /** One line of code after its margin. What does not fit goes on below it. */
  const code = (margin: string, line: string, { style, longest = 240 }: { style?: Style; longest?: number } = {}) => {
    const text = clip(inert(line).replaceAll("\t", "    "), longest);
    const indent = stringWidth(margin);
    const rows = wrapAnsi(text, Math.max(24, width - indent - 1), { hard: true, trim: false }).split("\n");
    return rows.map((row, index) => {
      const start = index ? "┊".padStart(indent) : margin;
      return style ? paint(style, `${start} ${row}`.trimEnd()) : `${paint("dim", start)} ${row}`.trimEnd();
    });
  };

  const place = (span: Span & { commit?: string }) => {
    const { path, fromLine, commit } = span;
    const version = commit ? ` (in commit ${oneLine(abbreviatedCommit(commit))})` : sideOf(span);
    return `${pathText(path, options)}:${fromLine}${version}`;
  };
  const labelled = (label: string, text: string | undefined, indent = "") =>
    text ? [wrap(oneLine(text), `${indent}${paint("bold", label)} `)] : [];
  return { paint, wrap, code, place, labelled };
}
