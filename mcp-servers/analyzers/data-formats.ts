import { createRequire } from "node:module";
import { type ParseError, type ParseOptions, parse } from "jsonc-parser";
import type * as Yaml from "yaml";
import { jsonCause, refuseDeepJson } from "../../policies/index.js";

const require = createRequire(import.meta.url);
const deepest = 200;

export const yamlFile = /\.ya?ml$/i;
export const jsonFile = /\.jsonc?$/i;

/** From Yarn 2 on. Yarn 1 has a format of its own. */
export const isYamlYarnLock = (text: string): boolean => text.includes("\n__metadata:");

export const checkJsonDepth = (text: string): void =>
  refuseDeepJson(text, deepest, (_, cause) => new Error(`the JSON is ${cause}`));

export function jsonErrors(text: string, options: ParseOptions): { offset: number; cause: string }[] {
  checkJsonDepth(text);
  const errors: ParseError[] = [];
  parse(text, errors, options);
  return errors.map((error) => ({ offset: error.offset, cause: jsonCause(error) }));
}

/** A repeated key is no error here, since a check of its own reports it. */
export const yamlDocuments = (text: string, lineCounter?: Yaml.LineCounter) =>
  yamlLibrary().parseAllDocuments(text, { lineCounter, uniqueKeys: false, prettyErrors: false });

/** The parser that knows the line of every node. It is slow to load, and most reviews meet no YAML of the user's. */
export function yamlLibrary(): typeof Yaml {
  const yaml: typeof Yaml = require("yaml");
  // The library carries on after a stack overflow, which can abort the process.
  const parseAllDocuments: typeof yaml.parseAllDocuments = (text, options) => {
    const parser = new yaml.Parser();
    for (const token of new yaml.Lexer().lex(text)) {
      Array.from(parser.next(token));
      if (parser.stack.length > deepest) throw new Error(`the YAML is nested more than ${deepest} deep`);
    }
    return yaml.parseAllDocuments(text, options);
  };
  return { ...yaml, parseAllDocuments };
}
