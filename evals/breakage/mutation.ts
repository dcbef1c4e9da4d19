import type { SgNode } from "@ast-grep/napi";
import { endOf, startOf } from "../../mcp-servers/run/nodes.js";
import { findKinds, itemsOf, kindOf, type Language, languageOf, parse } from "../../mcp-servers/symbols/index.js";
import { type Splice, splicedApart } from "../../util/index.js";
import { addedName, type Dialect, dialectOf, primitiveOf, renamed } from "./dialects.js";
import { insert, lineStart, nodesMatching, removeLines, replace } from "./edits.js";

export const contractVariants = [
  "parameter-added",
  "parameter-removed",
  "parameters-reordered",
  "renamed",
  "removed",
  "parameter-optional",
] as const;
export type ContractVariant = (typeof contractVariants)[number];

/** A change to one function's contract. It knows syntax only: which files it breaks is for a compiler to say. */
export interface Mutation {
  variant: ContractVariant;
  path: string;
  name: string;
  /** The file with the function changed, or with its calls and prototypes brought in line. Undefined if it cannot be. */
  rewrite(path: string, text: string): string | undefined;
}

interface Mention {
  node: SgNode;
  /** The call or declaration that this is the name of. */
  owner?: SgNode;
  list?: SgNode;
  isDeclaration: boolean;
}

/** For a file that has a dialect. */
const rootOf = (path: string, text: string) => parse(languageOf(path) as Language, text);

export function mentionsOf(path: string, text: string, name: string): Mention[] {
  const identifiers = nodesMatching(rootOf(path, text), `^${name}$`).filter((node) =>
    kindOf(node).includes("identifier"),
  );
  return identifiers.map((node) => {
    for (const owner of node.ancestors().slice(0, 2)) {
      const parameters = owner.field("parameters");
      const list = parameters ?? owner.field("arguments");
      const callee = owner.field("name") ?? owner.field("function") ?? owner.field("declarator");
      if (list && callee && endOf(callee) === endOf(node)) return { node, owner, list, isDeclaration: !!parameters };
    }
    return { node, isDeclaration: false };
  });
}

function nameOf(node: SgNode): string {
  const inner = node.field("name") ?? node.field("declarator") ?? node.field("pattern") ?? node.field("left");
  if (inner) return nameOf(inner);
  return kindOf(node) === "typed_parameter" ? nameOf(itemsOf(node)[0] as SgNode) : node.text();
}

const parametersIn = (list?: SgNode) => itemsOf(list).filter((item) => !/^(void|self|cls)$/.test(item.text()));

/** The functions of a file whose contract can be changed: plain names, a block for a body, simple parameters. */
export function functionsIn(path: string, text: string): string[] {
  const dialect = dialectOf(path);
  const names = dialect ? findKinds(rootOf(path, text), dialect.definitions).map(nameOf) : [];
  return names.filter(
    (name) =>
      /^[A-Za-z]\w{3,}$/.test(name) && name !== "constructor" && names.indexOf(name) === names.lastIndexOf(name),
  );
}

interface Parameter {
  name: string;
  declaration: string;
  type: string;
}

interface Target {
  dialect: Dialect;
  text: string;
  /** With its export keyword or decorators. */
  whole: SgNode;
  comments: SgNode[];
  parameters: Parameter[];
  /** Puts a statement first in the body. */
  opening(statement: string): Splice;
}

function targetOf(path: string, text: string, name: string): Target | undefined {
  const dialect = dialectOf(path);
  if (!dialect) return undefined;
  for (const { node, list, isDeclaration } of mentionsOf(path, text, name)) {
    const definition = node.ancestors().find((above) => dialect.definitions.includes(kindOf(above)));
    if (!isDeclaration || !definition || nameOf(definition) !== name) continue;
    const first = itemsOf(definition.field("body"))
      .flatMap((item) => (kindOf(item) === "statement_list" ? itemsOf(item) : [item]))
      .find((item) => !/^[rf]?("""|''')/.test(item.text()));
    const indent = first && text.slice(lineStart(text, startOf(first)), startOf(first));
    if (!first || indent === undefined || indent.trim() || definition.text().includes(addedName)) return undefined;

    const parent = definition.parent() as SgNode;
    const whole = /export_statement|decorated_definition/.test(kindOf(parent)) ? parent : definition;
    const comments: SgNode[] = [];
    for (let above = whole.prev(); above && kindOf(above).includes("comment"); above = above.prev()) {
      if (above.range().end.line < (comments[0] ?? whole).range().start.line - 1) break;
      comments.unshift(above);
    }
    const doc = comments.map((comment) => comment.text()).join("\n");
    const parameters = parametersIn(list).map((item): Parameter => {
      const [own, declaration] = [nameOf(item), item.text()];
      if (!/^\w+$/.test(own)) return { name: "", declaration, type: "" };
      const documented = new RegExp(`@param \\{(.*)\\} ${own}\\b`).exec(doc)?.[1];
      return { name: own, declaration, type: documented ?? declaration.replace(new RegExp(`\\b${own}\\b`), "").trim() };
    });
    const start = lineStart(text, startOf(first));
    const opening = (statement: string) => insert(start, `${statement.replace(/^/gm, indent)}\n`);
    return { dialect, text, whole, comments, parameters, opening };
  }
  return undefined;
}

/** What a variant does to each place that names the function, and what more it does to the definition. */
interface Plan {
  mention(mention: Mention, text: string): Splice[] | undefined;
  definition: Splice[];
}

const listed = ({ list, isDeclaration }: Mention) => (isDeclaration ? parametersIn(list) : itemsOf(list));
const isKeyword = (item: SgNode) => kindOf(item) === "keyword_argument";
/** No defaults, rest parameters, patterns or shared types, around which a new position would be ambiguous. */
const isPlain = ({ name, declaration }: Parameter) => !!name && !/=(?!>)|\?:|\.\.\.|^\*|^\w+,/.test(declaration);

/** Edits the `@param` lines of the doc comment, which a checker of JavaScript reads as types. */
const inDoc = ({ comments }: Target, change: (doc: string) => string) =>
  comments.map((comment) => replace(comment, change(comment.text())));

function added(target: Target, parameter: string | undefined, isRequired: boolean): Plan | undefined {
  if (!parameter || !target.parameters.every(isPlain)) return undefined;
  const tag = (doc: string) =>
    `${doc.includes("@param {") ? "{number} " : ""}${isRequired ? addedName : `[${addedName}]`}`;
  const documented = inDoc(target, (doc) =>
    doc.replace(
      /^([ \t]*\* @param ).*\n(?![\s\S]*@param)(?=\s*\*(\/|\s*@|\s*$))/m,
      (line, start) => `${line}${start}${tag(doc)} counted from 1\n`,
    ),
  );
  return {
    definition: [...documented, target.opening(target.dialect.guard)],
    mention({ list, isDeclaration }) {
      if (!list || (!isDeclaration && !isRequired)) return [];
      const last = itemsOf(list).at(-1);
      const item = isDeclaration ? parameter : last && isKeyword(last) ? `${addedName}=1` : "1";
      if (last?.text() === "void") return [replace(last, item)];
      return [last ? insert(endOf(last), `, ${item}`) : insert(startOf(list) + 1, item)];
    },
  };
}

function withoutParameter(target: Target): Plan | undefined {
  const { parameters, dialect } = target;
  const index = parameters.findLastIndex((parameter) => isPlain(parameter) && primitiveOf(parameter.type));
  const gone = parameters[index];
  const primitive = gone && primitiveOf(gone.type);
  if (!gone || !primitive || parameters.length < 2) return undefined;
  return {
    definition: [
      ...inDoc(target, (doc) =>
        doc.replace(new RegExp(`^[ \\t]*\\* @param (\\{.*\\} )?${gone.name}\\b.*\\n`, "m"), ""),
      ),
      target.opening(dialect.local(gone.declaration, dialect.values[primitive])),
    ],
    mention(mention) {
      if (!mention.list) return [];
      const items = listed(mention);
      const [before, item, after] = [items[index - 1], items[index], items[index + 1]];
      if (!item || isKeyword(item)) return undefined;
      if (after) return [{ start: startOf(item), end: startOf(after), text: "" }];
      return before && [{ start: endOf(before), end: endOf(item), text: "" }];
    },
  };
}

function reordered({ parameters }: Target): Plan | undefined {
  const index = parameters.findLastIndex((one, at) => {
    const next = parameters[at + 1];
    return next && isPlain(one) && isPlain(next) && one.type && next.type && one.type !== next.type;
  });
  if (index < 0) return undefined;
  return {
    definition: [],
    mention(mention) {
      const [first, second] = listed(mention).slice(index);
      if (!mention.list || (first && isKeyword(first))) return [];
      return first && second && !isKeyword(second)
        ? [replace(first, second.text()), replace(second, first.text())]
        : undefined;
    },
  };
}

const plans: Record<ContractVariant, (target: Target, name: string) => Plan | undefined> = {
  "parameter-added": (target) => added(target, target.dialect.parameter, true),
  "parameter-optional": (target) => added(target, target.dialect.optional, false),
  "parameter-removed": withoutParameter,
  "parameters-reordered": reordered,
  renamed: (target, name) => ({
    definition: inDoc(target, (doc) => doc.replace(new RegExp(`\\b${name}\\b`, "g"), renamed(name))),
    mention: ({ node }) => [replace(node, renamed(name))],
  }),
  removed: ({ text, whole, comments }) => ({
    definition: [removeLines(text, comments[0] ?? whole, whole)],
    mention({ node, owner, isDeclaration }, within) {
      const prototype = node.ancestors().find((above) => kindOf(above) === "declaration");
      if (!isDeclaration) return undefined;
      return prototype && kindOf(owner) === "function_declarator" ? [removeLines(within, prototype)] : [];
    },
  }),
};

export function mutationOf(variant: ContractVariant, path: string, text: string, name: string): Mutation | undefined {
  const target = targetOf(path, text, name);
  const plan = target && plans[variant](target, name);
  if (!plan) return undefined;
  const rewrite = (file: string, source: string) => {
    const edits = mentionsOf(file, source, name).map((mention) => plan.mention(mention, source));
    if (!edits.every((some) => some !== undefined)) return undefined;
    return splicedApart(source, [...edits.flat(), ...(file === path ? plan.definition : [])]);
  };
  return rewrite(path, text) === undefined ? undefined : { variant, path, name, rewrite };
}
