import { quoteOf } from "../../policies/index.js";
import { findingsWithGaps } from "./exports/entries.js";
import { oneLine } from "./inert.js";
import { pathText } from "./pen.js";
import type { Report, TextOptions } from "./types.js";

/** `path:line:column: severity: title`, as editors read a compiler's output. */
export const reviewLines = (review: Report, options: TextOptions = {}): string =>
  findingsWithGaps(review)
    .map(({ path, fromLine, severity, title, evidence }) => {
      const column = (/^[ \t]*/.exec(quoteOf({ evidence }))?.[0].length ?? 0) + 1;
      return `${pathText(path, options)}:${fromLine}:${column}: ${severity}: ${oneLine(title)}`;
    })
    .join("\n");
