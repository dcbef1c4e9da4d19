import { isBuiltin } from "node:module";
import { posix } from "node:path";
import type { SgNode } from "@ast-grep/napi";
import { escapeRegex } from "../../repo/index.js";
import { type CheckFacts, type ImportFacts, isMarkedPrivate, onlyDefines, statementOf } from "./check-facts.js";
import type { Facts, Import, Shape } from "./facts.js";

/** `{ a, b as c }`, or `{ a, b: c }` after `require`. */
const specifiers = (list: string | undefined, module: string): Import[] =>
  (list?.split(",") ?? []).flatMap((item) => {
    const [, member, alias] = /^\s*(?:type\s+)?([\w$]+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?\s*$/.exec(item) ?? [];
    return member ? [{ local: alias ?? member, module, member }] : [];
  });

function readImport(text: string): Import[] {
  const [, clause = "", module] =
    /^import\s*(?:type\s+)?([^'"]*?)\s*(?:from|=\s*require\()?\s*['"](.*?)['"]/.exec(text) ?? [];
  if (module === undefined) return [];
  const first = /^[\w$]+/.exec(clause)?.[0];
  const all = /\*\s*as\s+([\w$]+)/.exec(clause)?.[1];
  return [
    ...(clause ? [] : [{ local: "", module }]),
    ...(first ? [{ local: first, module, member: "default" }] : []),
    ...(all ? [{ local: all, module }] : []),
    ...specifiers(/\{([^}]*)\}/.exec(clause)?.[1], module),
  ];
}

/** An empty module is the file itself. */
function readExport(text: string): Import[] {
  const [, list, all, alias, module = ""] =
    /^export\s*(?:type\s*)?(?:\{([^}]*)\}|(\*)(?:\s*as\s+([\w$]+))?)(?:\s*from\s*['"](.*?)['"])?/.exec(text) ?? [];
  const main =
    /^export\s+default\s+(?:(?:abstract\s+)?class\s+|(?:async\s+)?function[\s*]+|(?=[\w$]+;?$))([\w$]+)/.exec(text);
  const found = all ? [{ local: alias ?? "*", module }] : specifiers(list, module);
  if (main) found.push({ local: "default", module: "", member: main[1] });
  return found.map((item) => ({ ...item, exported: true }));
}

function readRequire(text: string): Import[] {
  const [, list, local, module] =
    /^(?:\{([^}]*)\}|([\w$]+))\s*=\s*(?:require|await\s+import)\(\s*['"]([^'"]*)['"]\s*\)$/.exec(text) ?? [];
  if (module === undefined) return [];
  return local ? [{ local, module }] : specifiers(list, module);
}

function readCommonExport(text: string): Import[] {
  const [, whole] = /^module\.exports\s*=\s*(?:new )?([\w$]+)(?:(?<=new [\w$]+)\([^()]*\))?$/.exec(text) ?? [];
  if (whole) return [{ local: "default", module: "", member: whole, exported: true, whole: true }];
  const [, local, list, member] =
    /^(?:module\.)?exports(?:\.([\w$]+))?\s*=\s*(?:\{([^{}]*)\}|([\w$]+))$/.exec(text) ?? [];
  const found = member
    ? [{ local: local ?? "default", module: "", member }]
    : specifiers(local ? undefined : list, "").map((item) => ({
        ...item,
        local: item.member ?? "",
        member: item.local,
      }));
  return found.map((item) => ({ ...item, exported: true }));
}

const holder = /^(variable_declarator|pair|(public_)?field_definition|assignment_expression)$/;
const holderOf = (node: SgNode) => [node.parent()].filter((up): up is SgNode => holder.test(String(up?.kind())));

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

const importFacts: ImportFacts = {
  listsExports: true,
  usedInFile: ({ local, exported }, { path, text, code }) =>
    exported === true ||
    // An import is what makes such a file a module.
    /\.d\.[cm]?ts$/.test(path) ||
    /\beval\(/.test(code) ||
    (/^(React|h|jsx|Fragment|createElement)$/.test(local) && /<\/|\/>/.test(text)),
  async usedElsewhere({ local }, { text }, { head }) {
    if (!/<\/|\/>/.test(text)) return false;
    const settings = await head.search({ patterns: ["jsxFactory", "jsxFragment", "pragma", "factory"] });
    return settings.some((line) => new RegExp(`[:=]\\s*["']${escapeRegex(local)}["'.]`).test(line.text));
  },
  async canGo(imported, isLoadedAnyway, source, around) {
    const { module } = imported;
    if (isLoadedAnyway || isBuiltin(module) || /^import type\b/.test(statementOf(imported, source))) return true;
    const stem = posix.join(posix.dirname(source.path), module).replace(/\.[cm]?[jt]sx?$/, "");
    const endings = ["ts", "tsx", "js", "jsx", "mjs", "cjs"];
    const paths = endings.flatMap((ending) => [`${stem}.${ending}`, `${stem}/index.${ending}`]);
    return module.startsWith(".") && (await onlyDefines(paths, around)) === true;
  },
  mayBeForEffect: ({ member }) => member === undefined || member === "default",
  // A script's last import is what makes it a module.
  holdsFileTogether: (_, staying, { code }) => !staying.length && !/^export\b/m.test(code),
  whenRemoved: { usedBefore: /[.(]/, maySupply: ({ exported }) => exported === true },
};

const checks: CheckFacts = {
  rulePacks: ["javascript"],
  spacingMatters: false,
  syntaxFaults: ["bracket"],
  imports: importFacts,
  locals: {},
  isPrivate: isMarkedPrivate,
  // A capital marks a component, or a handler that is named after something else.
  naming: { functions: "camelCase", hasStyle: ({ kind, name }) => kind === "function" && !/^[A-Z]/.test(name) },
  routes: [
    // A client's call looks the same, so the receiver must be named as a server is.
    { pattern: /\b(?:app|server|fastify|\w*router|routes?)\s*\.(?:VERB|all|route)(?:<.*>)?\(\s*PATH/ },
    { pattern: /\b(?:app|server|\w*router)\.use\(\s*PATH/, open: true },
    { pattern: /@VERB\(\s*PATH/ },
    { pattern: /@Controller\(\s*PATH/, open: true },
  ],
  usedByPath: true,
};

export const javascript: Facts = {
  grammar: "JavaScript",
  extensions: ["js", "jsx", "mjs", "cjs"],
  family: "javascript",
  declarations: {
    function_declaration: named,
    generator_function_declaration: named,
    method_definition: named,
    arrow_function: held,
    function_expression: held,
    generator_function: held,
    class_declaration: classShape,
    class: { ...classShape, name: heldName, when: "body" },
    field_definition: { kind: "field", name: "property" },
    variable_declarator: { kind: "variable" },
    assignment_expression: { kind: "variable", name: "left/this/..", value: "right", binds: true },
    for_in_statement: { kind: "variable", name: "left", each: "right", binds: true },
    catch_clause: { kind: "variable", name: "parameter", binds: true },
  },
  comments: ["comment"],
  literals: ["string_fragment", "escape_sequence", "regex_pattern", "jsx_text"],
  imports: {
    import_statement: readImport,
    export_statement: readExport,
    variable_declarator: readRequire,
    assignment_expression: readCommonExport,
  },
  loads: /(?<![.\w$])(?:(?:from|import)\s*["']([^"'\n]+)["']|(?:import|require)\(\s*["']([^"'\n]+)["']\s*[,)])/g,
  generates: {
    // A function that is exported by its name, or a plain list of names, shows all that it gives.
    inModule:
      /\bmodule\.exports\b(?!\.[\w$]+ = (async )?(function\b|\([^()]*\) =>|[\w$]+;?$)|\s*=\s*\{[\w$\s,:]+\}).*|\bexports(\[|,|\)).*|^export\s*=.*/gm,
    inType:
      /\bObject\.(assign|definePropert\w+)\(.*|\.prototype\b.*|\bnew Proxy\b|^\s*(readonly )?\[\w+( in |: ).*|^@\w.*/gm,
  },
  implicitMembers:
    /^(constructor|prototype|name|length|call|apply|bind|to(Locale)?String|valueOf|hasOwnProperty|then|catch|finally)$/,
  modules: "file",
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
  checks,
};

const { field_definition: _, ...shared } = javascript.declarations;
const inTypeBody = (node: SgNode) =>
  /^(interface|type_alias|class)_declaration$/.test(String(node.parent()?.parent()?.kind())) ? [node] : [];

export const typescript: Facts = {
  ...javascript,
  grammar: "TypeScript",
  extensions: ["ts", "mts", "cts"],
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
    public_field_definition: { kind: "field" },
    property_signature: { kind: "field", when: inTypeBody },
    enum_body: { kind: "constant", name: "name+enum_assignment/name", list: true },
  },
  literals: ["string_fragment", "escape_sequence", "regex_pattern"],
  dynamic: undefined,
  ignoresSurplus: undefined,
  argumentTypes: { enforced: true },
  checks: { ...checks, rulePacks: ["javascript", "typescript"] },
};

export const tsx: Facts = {
  ...typescript,
  grammar: "Tsx",
  extensions: ["tsx"],
  literals: javascript.literals,
  // A rule for TypeScript is meant for its components too.
  checks: { ...typescript.checks, aliases: ["typescript", ...typescript.extensions] },
};
