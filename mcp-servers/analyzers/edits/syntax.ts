import type { SgNode } from "@ast-grep/napi";
import { type ParseError, parse as parseJson } from "jsonc-parser";
import { attempt } from "../../../util/index.js";
import { languageOf, parse, stringLiteral } from "../../symbols/index.js";
import { errorNodes } from "../grammar-errors.js";
import { refuseDeepJson } from "../json.js";
import { yamlLibrary } from "../yaml.js";
import { type PatchedFile, Refusal } from "./types.js";

const string = stringLiteral.source;
const comment = /\/\*[\s\S]*?\*\/|<!--[\s\S]*?-->|(?<=^|[\s;])\/\/.*|(?<=^|\s)--\s.*/.source;
const hashComment = /(?<=^|\s)#(?!\[|[\w-]+\s*[;{(=.]|\s*(?:if|el|end|def|undef|incl|pragma)).*/.source;

/** By the marks that most languages share, for text that has no grammar. */
export const withoutComments = (text: string): string =>
  text.replace(new RegExp(`(${string})|${comment}|${hashComment}`, "g"), (_, literal) => literal ?? "");

function treeOf(path: string, text: string): SgNode | undefined {
  const language = languageOf(path, text);
  return language && parse(language, text);
}

/** Undefined for any other kind of file, and for one that is nested too deeply to read. */
const yamlIn = (path: string, text: string) =>
  /\.ya?ml$/i.test(path) ? attempt(() => yamlLibrary().parseAllDocuments(text, { uniqueKeys: false })) : undefined;

/** Stricter than the check of a change: a patch of ours must not add a trailing comma where the reader may refuse one. */
function jsonErrors(path: string, text: string): number {
  refuseDeepJson(text);
  const errors: ParseError[] = [];
  parseJson(text, errors, { allowTrailingComma: path.endsWith("c") });
  return errors.length;
}

/** Undefined without a grammar, and for data that is nested too deeply to read. */
function syntaxErrors(path: string, text: string): number | undefined {
  if (/\.jsonc?$/i.test(path)) return attempt(() => jsonErrors(path, text));
  const documents = yamlIn(path, text);
  if (documents) return documents.flatMap(({ errors }) => errors).length;
  const tree = treeOf(path, text);
  return tree && errorNodes(tree).length;
}

function unpairedBrackets(text: string): string {
  const open: string[] = [];
  const code = withoutComments(text).replace(new RegExp(`${string}|\\\\.`, "g"), "");
  for (const [bracket] of code.matchAll(/[()[\]{}]/g)) {
    if (["()", "[]", "{}"].includes(open.at(-1) + bracket)) open.pop();
    else open.push(bracket);
  }
  return open.join("");
}

/**
 * Grammars stumble on some valid code, so a patch is judged by whether it adds errors. Where the file had some, one
 * can hide another, and the brackets are counted too. True when a grammar has read the whole patched file.
 */
export function checkSyntax({ path, before, after }: PatchedFile): boolean {
  const errors = syntaxErrors(path, after);
  if (errors === 0) return true;
  if (errors && errors > (syntaxErrors(path, before) ?? 0)) throw new Refusal("it does not parse");
  const unpaired = unpairedBrackets(after);
  if (unpaired && unpaired !== unpairedBrackets(before)) throw new Refusal("its brackets do not pair");
  return false;
}

/** Whether only spacing or comments differ. Indentation that moves code to another block shows in the tree. */
export function holdsSameCode({ path, before, after }: PatchedFile): boolean {
  const [old, now] = [treeOf(path, before), treeOf(path, after)];
  if (old && now) return isSameTree(old, now);
  const dataOf = (text: string) => JSON.stringify(yamlIn(path, text)?.map(({ contents }) => contents));
  if (dataOf(before) !== dataOf(after)) return false;
  // The words of a document are its content, whatever marks stand before them.
  const strip = /\.(mdx?|rst|txt|adoc)$/i.test(path) ? String : withoutComments;
  const tokens = (text: string) => strip(text).match(new RegExp(`${string}|\\w+|\\S`, "g"));
  return String(tokens(before)) === String(tokens(after));
}

function isSameTree(old: SgNode, now: SgNode): boolean {
  if (old.text() === now.text()) return true;
  // Some grammars leave the text of a string outside any child.
  if (old.kind() !== now.kind() || /string|scalar|quote/.test(String(old.kind()))) return false;
  const partsOf = (node: SgNode) =>
    node.children().filter((child) => !/comment|continuation/.test(String(child.kind())));
  const [oldParts, parts] = [partsOf(old), partsOf(now)];
  return (
    !old.isLeaf() &&
    oldParts.length === parts.length &&
    oldParts.every((part, index) => isSameTree(part, parts[index] as SgNode))
  );
}
