import { createRequire } from "node:module";
import type { SgNode } from "@ast-grep/napi";
import type { Span } from "../../policies/index.js";
import { once } from "../../util/index.js";
import { languages } from "./languages/index.js";
import { noteParsed } from "./memory.js";
import type { Language } from "./types.js";

const require = createRequire(import.meta.url);

const isPackage = (grammar: string) => grammar.startsWith("@");

/** Grammars can be registered only once in a process, so all are registered here, on first use. */
const astGrep = once(() => {
  const library: typeof import("@ast-grep/napi") = require("@ast-grep/napi");
  const packaged = Object.entries(languages).filter(([, { grammar }]) => isPackage(grammar));
  library.registerDynamicLanguage(Object.fromEntries(packaged.map(([name, { grammar }]) => [name, require(grammar)])));
  return library;
});

export function parse(language: Language, text: string): SgNode {
  noteParsed(text);
  const { grammar } = languages[language];
  return astGrep()
    .parse(isPackage(grammar) ? language : grammar, text)
    .root();
}

/** A node that takes in its line end, as a preprocessor directive does, does not reach into the next line. */
export function spanOf(path: string, node: SgNode): Span {
  const { start, end } = node.range();
  return {
    path,
    fromLine: start.line + 1,
    toLine: end.column === 0 && end.line > start.line ? end.line : end.line + 1,
  };
}

export const findKinds = (root: SgNode, kinds: string[]): SgNode[] =>
  kinds.length ? root.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } }) : [];
