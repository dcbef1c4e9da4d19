import { createRequire } from "node:module";
import type * as Yaml from "yaml";

const require = createRequire(import.meta.url);
const deepest = 200;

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
