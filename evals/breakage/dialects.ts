import { type Language, languageOf } from "../../mcp-servers/symbols/index.js";
import { capitalised } from "../../util/index.js";

type Primitive = "boolean" | "number" | "string";

/** How a language spells the few things that a contract mutation writes. */
export interface Dialect {
  definitions: string[];
  /** A new required parameter, and a statement that uses it. */
  parameter: string;
  guard: string;
  /** The same parameter with a default, where the language has those. */
  optional?: string;
  /** A local that stands in for a parameter, given the parameter's text. */
  local(declaration: string, value: string): string;
  values: Record<Primitive, string>;
}

export const addedName = "attempt";
const complaint = `${addedName}s are counted from 1`;

const values = { boolean: "false", number: "0", string: '""' };
const typedLocal = (declaration: string, value: string) => `${declaration} = ${value};`;

const typescript: Dialect = {
  definitions: ["function_declaration", "method_definition"],
  parameter: `${addedName}: number`,
  optional: `${addedName} = 1`,
  guard: `if (${addedName} < 1) throw new RangeError('${complaint}');`,
  local: (declaration, value) => `const ${declaration} = ${value};`,
  values,
};

const dialects: Partial<Record<Language, Dialect>> = {
  c: {
    definitions: ["function_definition"],
    parameter: `int ${addedName}`,
    guard: `(void)${addedName};`,
    local: typedLocal,
    values: { ...values, boolean: "0" },
  },
  go: {
    definitions: ["function_declaration", "method_declaration"],
    parameter: `${addedName} int`,
    guard: `if ${addedName} < 1 {\n\tpanic("${complaint}")\n}`,
    local: (declaration) => `var ${declaration}`,
    values,
  },
  java: {
    definitions: ["method_declaration"],
    parameter: `int ${addedName}`,
    guard: `if (${addedName} < 1) throw new IllegalArgumentException("${complaint}");`,
    local: typedLocal,
    values,
  },
  python: {
    definitions: ["function_definition"],
    parameter: `${addedName}: int`,
    optional: `${addedName}: int = 1`,
    guard: `assert ${addedName} >= 1, "${complaint}"`,
    local: (declaration, value) => `${declaration} = ${value}`,
    values: { ...values, boolean: "False" },
  },
  typescript,
  tsx: typescript,
  javascript: { ...typescript, parameter: addedName },
};

export const dialectOf = (path: string): Dialect | undefined => dialects[languageOf(path) as Language];

/** What the parameter's type, given without its name, says it is. */
export function primitiveOf(type: string): Primitive | undefined {
  const bare = type.replace(/\b(const|final)\b|[\s:]/g, "");
  if (/^bool(ean)?$/.test(bare)) return "boolean";
  if (/^(number|long|float|double|size_t|[us]?int\d*(_t)?|float\d+)$/i.test(bare)) return "number";
  return /^(str|string|char\*)$/i.test(bare) ? "string" : undefined;
}

const synonyms =
  "get:fetch set:assign create:make new:make build:assemble parse:read load:read is:looks has:holds add:append remove:discard find:locate init:prepare update:refresh check:verify validate:verify convert:translate format:render write:emit read:load run:execute handle:process resolve:settle";

/** The name as someone might choose it on second thought, in the same style. */
export function renamed(name: string): string {
  for (const [word = "", synonym = ""] of synonyms.split(" ").map((pair) => pair.split(":"))) {
    const other = name
      .replace(new RegExp(`(?<![A-Za-z])${word}(?![a-z])`), synonym)
      .replace(new RegExp(`${capitalised(word)}(?![a-z])`), capitalised(synonym));
    if (other !== name) return other;
  }
  return /_[a-z]/.test(name) ? `${name}_checked` : `${name}Checked`;
}
