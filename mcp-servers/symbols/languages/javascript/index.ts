import type { SgNode } from "@ast-grep/napi";
import { endingIn } from "../../paths.js";
import { anyLetters } from "../../source/letters.js";
import { kindOf } from "../../source/nodes.js";
import { never, startsWithThis } from "../facts/calls.js";
import type { Facts } from "../facts/index.js";
import type { Shape } from "../facts/syntax.js";
import { saysExtends, saysInterface } from "../facts/types.js";
import { checks } from "./checks.js";
import { scriptExtensions } from "./extensions.js";
import { isGlobal } from "./globals.js";
import { modules } from "./modules.js";

const holder = /^(variable_declarator|pair|(public_)?field_definition|assignment_expression)$/;
const holderOf = (node: SgNode) => [node.parent()].filter((up): up is SgNode => holder.test(kindOf(up)));

/** A function expression goes by the name of what holds it. */
function heldName(node: SgNode): SgNode[] {
  const [up] = holderOf(node);
  const name =
    up && (up.field("name") ?? up.field("key") ?? up.field("property") ?? up.field("left")?.field("property"));
  return name ? [name] : node.fieldChildren("name");
}

const named: Shape = { kind: "function", type: "return_type" };
const held: Shape = { ...named, name: heldName, whole: holderOf, parameters: "parameters|parameter" };
const classShape: Shape = {
  kind: "type",
  bases: "class_heritage/extends_clause/value+class_heritage/implements_clause/*|class_heritage/*",
};

export const javascript: Facts = {
  grammar: "JavaScript",
  extensions: scriptExtensions.javascript,
  family: "javascript",
  functionKeyword: "function",
  declarations: {
    function_declaration: named,
    generator_function_declaration: named,
    method_definition: named,
    arrow_function: held,
    function_expression: held,
    generator_function: held,
    class_declaration: classShape,
    class: { ...classShape, name: heldName, when: "body" },
    field_definition: { kind: "field", name: "property", hasMembers: true },
    variable_declarator: { kind: "variable", hasMembers: true },
    assignment_expression: { kind: "variable", name: "left/this/..", value: "right", binds: true },
    for_in_statement: { kind: "variable", name: "left", each: "right", binds: true },
    catch_clause: { kind: "variable", name: "parameter", binds: true },
  },
  comments: ["comment"],
  literals: ["string_fragment", "escape_sequence", "regex_pattern", "jsx_text"],

  generates: {
    // A function that is exported by its name, or a plain list of names, shows all that it gives.
    inModule: anyLetters(
      /\bmodule\.exports\b(?!\.[\w$]+ = (async )?(function\b|\([^()]*\) =>|[\w$]+;?$)|\s*=\s*\{[\w$\s,:]+\}).*|\bexports(\[|,|\)).*|^export\s*=.*/gm,
    ),
    inType:
      /\bObject\.(assign|definePropert\w+)\(.*|\.prototype\b.*|\bnew Proxy\b|^\s*(readonly )?\[\w+( in |: ).*|^@\w.*/gm,
  },
  implicitMembers:
    /^(constructor|prototype|name|length|call|apply|bind|to(Locale)?String|valueOf|hasOwnProperty|then|catch|finally)$/,

  separators: ["?.", "."],
  parameterOrder: "name: type",
  self: ["this"],
  parent: ["super"],
  builtins: `arguments __dirname __filename exports module require cancelAnimationFrame document history localStorage
    location navigator requestAnimationFrame sessionStorage window Element HTMLElement AsyncIterable Awaited
    Exclude Extract Iterable NodeJS NonNullable Omit Parameters Partial Pick Readonly ReadonlyArray Record
    Required ReturnType ${Object.getOwnPropertyNames(globalThis).join(" ")}`,
  constructorName: "constructor",
  dynamic: true,
  ignoresSurplus: true,
  readsAllArguments: /\barguments\b/,
  ...modules,
  isGlobal,
  promotesParameters: true,
  marksOverrides: false,
  overrideTakes: "any",
  // A variable's own type says what its function takes, and an accessor gives the function that is called.
  hidesParameters: ({ file, prefix, header, body }) =>
    !!file.facts.readsAllArguments?.test(body) ||
    anyLetters(/^[\w$]+\s*:|:\s*void\s*[,)]/).test(header) ||
    /\b[gs]et\s+$/.test(prefix),
  hidesArguments: never,
  ignoresMissing: true,
  elementsCall: true,
  constructs: "new",
  constructorWords: ["super"],
  checks,
};

const { field_definition: _, ...shared } = javascript.declarations;
const inTypeBody = (node: SgNode) =>
  /^(interface|type_alias|class)_declaration$/.test(kindOf(node.parent()?.parent())) ? [node] : [];

export const typescript: Facts = {
  ...javascript,
  grammar: "TypeScript",
  extensions: scriptExtensions.typescript,
  declarations: {
    ...shared,
    abstract_class_declaration: classShape,
    interface_declaration: { kind: "type", bases: "extends_type_clause/type" },
    type_alias_declaration: { kind: "type", body: "object_type", bases: "intersection_type/*|union_type/*|value" },
    enum_declaration: { kind: "type" },
    internal_module: { kind: "type" },
    function_signature: named,
    method_signature: { ...named, when: inTypeBody },
    abstract_method_signature: named,
    public_field_definition: { kind: "field", hasMembers: true },
    property_signature: { kind: "field", when: inTypeBody, hasMembers: true },
    enum_body: { kind: "constant", name: "name+enum_assignment/name", list: true },
  },
  literals: javascript.literals.filter((kind) => kind !== "jsx_text"),
  dynamic: undefined,
  ignoresSurplus: undefined,
  argumentTypes: { enforced: true },
  ignoresMissing: undefined,
  isInterface: saysInterface,
  requiresField: () => true,
  neverMade: /\btype\s/,
  extendsClass: saysExtends,
  marksOverrides: true,
  overrideTakes: "fewer",
  objectParameter: { matches: startsWithThis },
  amendParameter: (read, head) => ({
    ...read,
    optional: read.optional || anyLetters(/^[\w$ ]+\?|^[[{][^:]*[\]}]\?/).test(head),
  }),
  checks: { ...checks, rulePacks: ["javascript", "typescript"] },
};

export const tsx: Facts = {
  ...typescript,
  grammar: "Tsx",
  extensions: scriptExtensions.tsx,
  literals: javascript.literals,
  // A rule for TypeScript is meant for its components too.
  checks: { ...typescript.checks, aliases: ["typescript", ...typescript.extensions] },
};

/** For a pattern: `js|jsx|…`. */
export const scriptEndings = [javascript, typescript, tsx].flatMap(({ extensions }) => extensions).join("|");

/** A path that ends as TypeScript does. */
export const typedScript = endingIn([...typescript.extensions, ...tsx.extensions]);

/** Whether nodes of this kind are functions. The kinds that TypeScript adds have no body. */
export const isScriptFunction = (kind: string): boolean => javascript.declarations[kind]?.kind === "function";
