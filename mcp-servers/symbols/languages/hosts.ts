// Files of other formats that hold code in one of the languages.

import { visit } from "jsonc-parser";
import { anyLetters } from "../source/letters.js";
import { blank } from "../source/words.js";
import type { Language } from "../types.js";

interface Code {
  language: Language;
  text: string;
  /** Where in `text` each line of the file starts, if not after each line end. */
  lineStarts?: number[];
}

interface Host {
  language: Language;
  codeIn(text: string): Code;
}

/** A script element, Astro's front matter, or a plain call in the markup. */
const componentCode = anyLetters(
  /<!--.*?-->|(?<=<script\b(?:"[^"]*"|'[^']*'|[^>"']){0,400}>)(.*?)(?=<\/script>)|(?<=^---\n)(.*?)(?=\n---)|(\{\s*[\w$.]+\([^{}]*\)\s*\})/gs,
);

const component: Host = {
  language: "typescript",
  codeIn(whole) {
    let text = "";
    for (const { 1: script, 2: frontMatter, 3: call, index } of whole.matchAll(componentCode)) {
      text += blank(whole.slice(text.length, index)) + (script ?? frontMatter ?? call ?? "");
    }
    const typed = /^---\n/.test(whole) ? "ts" : /<script\b[^>]*\blang=["']?(tsx?)/.exec(whole)?.[1];
    return { language: typed === "tsx" ? "tsx" : typed ? "typescript" : "javascript", text };
  },
};

const notebook: Host = {
  language: "python",
  codeIn(json) {
    const cells: { isCode?: boolean; pieces: { line: number; text: string }[] }[] = [];
    visit(json, {
      onLiteralValue(value, _offset, _length, line, _column, pathOf) {
        const [list, index, key] = pathOf();
        if (list !== "cells" || typeof index !== "number") return;
        cells[index] ??= { pieces: [] };
        if (key === "cell_type") cells[index].isCode = value === "code";
        if (key === "source") cells[index].pieces.push({ line, text: String(value) });
      },
    });
    let text = "";
    const lineStarts: number[] = [];
    for (const { pieces } of cells.filter((cell) => cell.isCode && !cell.pieces[0]?.text.startsWith("%%"))) {
      for (const piece of pieces) {
        while (lineStarts.length <= piece.line) lineStarts.push(text.length);
        // Magics and shell commands are no Python.
        text += piece.text.replace(/^([ \t]*)[%!]/gm, "$1#").replace(/\n?$/, "\n");
      }
    }
    return { language: "python", text, lineStarts };
  },
};

export const componentExtensions = ["vue", "svelte", "astro"];

const hosts = new Map([
  ...componentExtensions.map((extension) => [extension, component] as const),
  ["ipynb", notebook],
]);

export const hostOf = (path: string): Host | undefined => hosts.get(path.slice(path.lastIndexOf(".") + 1));
