import type { SgNode } from "@ast-grep/napi";
import { attempt } from "../../../util/index.js";
import { markupFile } from "../../repo/index.js";
import { kindOf, languageOf, parse, stringLiteral, unpairedBrackets } from "../../symbols/index.js";
import { jsonErrors, jsonFile, yamlDocuments, yamlFile } from "../data-formats.js";
import { errorNodes } from "../grammar-errors.js";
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
const yamlIn = (path: string, text: string) => (yamlFile.test(path) ? attempt(() => yamlDocuments(text)) : undefined);

/** Undefined without a grammar, and for data that is nested too deeply to read. */
function syntaxErrors(path: string, text: string): number | undefined {
  // Stricter than the check of a change: a patch of ours must not add a trailing comma where the reader may refuse one.
  if (jsonFile.test(path)) return attempt(() => jsonErrors(text, { allowTrailingComma: path.endsWith("c") }).length);
  const documents = yamlIn(path, text);
  if (documents) return documents.flatMap(({ errors }) => errors).length;
  const tree = treeOf(path, text);
  return tree && errorNodes(tree).length;
}

const looseBrackets = (text: string): string =>
  unpairedBrackets(withoutComments(text).replace(new RegExp(`${string}|\\\\.`, "g"), "")).join("");

/**
 * Grammars stumble on some valid code, so a patch is judged by whether it adds errors. Where the file had some, one
 * can hide another, and the brackets are counted too. True when a grammar has read the whole patched file.
 */
function parses({ path, before, after }: PatchedFile): boolean {
  const errors = syntaxErrors(path, after);
  if (errors === 0) return true;
  if (errors && errors > (syntaxErrors(path, before) ?? 0)) throw new Refusal("it does not parse");
  const unpaired = looseBrackets(after);
  if (unpaired && unpaired !== looseBrackets(before)) throw new Refusal("its brackets do not pair");
  return false;
}

/** Refuses a patch that breaks the syntax, and says what could be checked. */
export const checkSyntax = (files: PatchedFile[]): string =>
  files.map(parses).every(Boolean) ? "parses" : "brackets pair";

/** Whether only spacing or comments differ. Indentation that moves code to another block shows in the tree. */
export function holdsSameCode({ path, before, after }: PatchedFile): boolean {
  const [old, now] = [treeOf(path, before), treeOf(path, after)];
  if (old && now) return isSameTree(old, now);
  const dataOf = (text: string) => JSON.stringify(yamlIn(path, text)?.map(({ contents }) => contents));
  if (dataOf(before) !== dataOf(after)) return false;
  // The words of a document are its content, whatever marks stand before them.
  const strip = markupFile.test(path) || /\.txt$/i.test(path) ? String : withoutComments;
  const tokens = (text: string) => strip(text).match(new RegExp(`${string}|\\w+|\\S`, "g"));
  return String(tokens(before)) === String(tokens(after));
}

function isSameTree(old: SgNode, now: SgNode): boolean {
  if (old.text() === now.text()) return true;
  // Some grammars leave the text of a string outside any child.
  if (old.kind() !== now.kind() || /string|scalar|quote/.test(kindOf(old))) return false;
  const partsOf = (node: SgNode) => node.children().filter((child) => !/comment|continuation/.test(kindOf(child)));
  const [oldParts, parts] = [partsOf(old), partsOf(now)];
  return (
    !old.isLeaf() &&
    oldParts.length === parts.length &&
    oldParts.every((part, index) => isSameTree(part, parts[index] as SgNode))
  );
}
