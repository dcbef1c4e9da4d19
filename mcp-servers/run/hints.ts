import type { SgNode } from "@ast-grep/napi";
import { lineSpan, overlaps } from "../../policies/index.js";
import { capitalised, memoize, unique, wordsInCode } from "../../util/index.js";
import { spanSide } from "../repo/index.js";
import { type Declaration, findKinds, kindOf, lineOf, quotedText, rangeOf, wordsOf } from "../symbols/index.js";
import { argumentsOf, calleeOf, parameterName } from "./calls.js";
import type { Calling, Kind } from "./languages/index.js";
import { nodeOf } from "./nodes.js";
import type { Target } from "./targets.js";

/** What the code says of the values that go by one name: a variable, a field, or `name()` for a call's result. */
export interface Hint {
  /** One entry for each clue. */
  kinds: Kind[];
  /** What it is compared with. */
  literals: string[];
  /** The fields and keys that are read from it. */
  members: Set<string>;
  /** What the code calls one of its items. */
  item?: string;
  /** What it calls each item, where it takes a fixed number apart. */
  parts?: string[];
  type?: string;
  /** It may come from a stand-in: it is no mere parameter or local variable. */
  isAsked?: boolean;
}

export interface Hints {
  byName: Map<string, Hint>;
  /** The constants of the function. Those of the changed lines are there several times. */
  numbers: number[];
  strings: string[];
  /** The errors that the code is ready for, as source text. */
  errors: string[];
}

const maxHelpers = 6;
const literal = String.raw`-?\d+(?:\.\d+)?|${quotedText}|\b[A-Z][A-Z\d_]+\b(?:\.\w+)?|\b[A-Z]\w+\.[A-Z]\w*`;
const wholeLiteral = new RegExp(`^(?:${literal})$`);
const comparedWith = new RegExp(
  String.raw`§ *(?:[!=]==?|[<>]=?) *(${literal})|(${literal}) *(?:[!=]==?|[<>]=?) *§|§ (?:not )?in [[({]([^\])}]*)|\[([^\]]*)\]\.includes\(§`,
);
const arithmetic =
  /§ *(?:[-*/%]=?|[<>]=?|\*\*|\/\/) +[\w(-]|[\w)\]] +(?:[-*/%]=?|[<>]=?|\/\/) +§(?![.[(])|§ *\+=? *\d|\d *\+ *§|[( ]-§|\[§\]/;
const asksQuestion = /^(is|has|can|should)$/;
const byWord: [RegExp, Kind][] = [
  [new RegExp(`${asksQuestion.source}|^(enabled?|disabled?|active|strict|flag)$`), "boolean"],
  [
    /^([nkijxy]|num|count|size|len|length|index|idx|start|stop|end|step|limit|offset|width|height|total|amount|port|timeout|depth|min|max|code)$/,
    "number",
  ],
  [
    /^(s|str|string|text|name|path|url|key|title|message|msg|query|prefix|suffix|sep|label|id|type|host|hostname|lang)$/,
    "string",
  ],
  [/^(list|items|values|xs|arr|array|iterable|iterables|seq|args|keys|elements)$/, "list"],
  [/^(f|fn|func|pred|predicate|callback|cb|iteratee|comparator)$/, "function"],
  [/^(obj|dict|mapping|options|opts|params|config|headers)$/, "map"],
];

/** The function on both sides, the changed functions that it calls, and the helpers of its file that it names. */
function codeAround({ base, head, callees }: Target): Declaration[] {
  const own = [head, base, ...callees.flatMap((callee) => [callee.head, callee.base])].map(
    ({ declaration }) => declaration,
  );
  return [...own, ...own.flatMap((declaration) => namedBy(declaration).slice(0, maxHelpers))];
}

const codeOf = ({ file, start, end }: Declaration) => file.code.slice(start, end);

/** The short definitions of its own file whose names a declaration holds. */
export function namedBy(declaration: Declaration): Declaration[] {
  const words = new Set(wordsInCode(codeOf(declaration)));
  return declaration.file.declarations
    .filter((other) => !other.local && other.kind !== "type" && other !== declaration && words.has(other.name))
    .filter(({ start, end }) => end - start < 3000);
}

export function hintsOf(target: Target, initializer?: Declaration): Hints {
  const declarations = [...codeAround(target), ...(initializer ? [initializer] : [])];
  const { calling, goals } = target;
  const hints: Hints = { byName: new Map(), numbers: [], strings: [], errors: [] };
  const hint = memoize((): Hint => ({ kinds: [], literals: [], members: new Set() }), hints.byName);
  const aliases: [string, string][] = [];
  for (const declaration of declarations) {
    const { file, parameters = [] } = declaration;
    const root = nodeOf(declaration);
    const code = codeOf(declaration);
    const assigned = Array.from(
      code.matchAll(/(?<![.\w])(\w+) (?:=|in|of) |(\w+)\)? =>/g),
      (match) => match[1] ?? match[2],
    );
    const locals = new Set([...parameters.map(({ name }) => name), ...assigned]);
    hints.errors.push(...calling.errorsCaughtIn(code));
    for (const [index, { name, type }] of parameters.entries()) {
      const own = hint(parameterName(name, index));
      if (type) own.type ??= type;
      if (name.startsWith("{")) own.kinds.push("object");
      readContext(`${name} = §`, own, calling);
      for (const field of own.members) locals.delete(field);
    }
    const { calls, members, subscripts, strings, numbers } = calling.nodes;
    for (const node of findKinds(root, ["identifier", ...calls, ...members, ...subscripts])) {
      const name = nameOf(node, calling);
      const { start, end } = rangeOf(node);
      if (!name || file.text[start - 1] === ".") continue;
      // What leads up to `a.b` says nothing of `a`.
      const goesOn = /^(\??\.|[[(])/.test(file.text.slice(end, end + 2));
      const before = goesOn ? "" : /.*$/.exec(file.text.slice(Math.max(start - 80, 0), start))?.[0];
      const context = `${before}§${/.*/.exec(file.text.slice(end, end + 80))?.[0]}`;
      readContext(context, hint(name), calling);
      if (/(switch \(|match )§/.test(context)) {
        const block = node.parent()?.parent()?.text() ?? "";
        const cases = block.matchAll(new RegExp(`case (${literal})`, "g"));
        hint(name).literals.push(...Array.from(cases, ([, value]) => value ?? ""));
      }
      hint(name).isAsked ||= node.kind() !== "identifier" || !locals.has(name);
      const alias = /([\w$]+)(?:: [^=]+)? = (?:await )?§ *(?:$|;|\|\||\?\?|or )/.exec(context)?.[1];
      if (alias) aliases.push([name, alias]);
      const holder = node.field("object") ?? node.field("value") ?? calleeOf(node)?.field("object");
      if (holder && file.text[end] !== "(") hint(nameOf(holder, calling) ?? "").members.add(name);
    }
    for (const node of findKinds(root, [...strings, ...numbers])) {
      const at = { ...lineSpan(file.path, lineOf(node)), side: spanSide(file.side) };
      const isChanged = goals.some((goal) => overlaps(goal, at));
      const parent = node.parent();
      if (parent && calling.isInert(parent)) continue;
      for (let weight = isChanged ? 4 : 1; weight > 0; weight--) addConstant(node, hints, calling);
    }
  }
  // A constant's own value shows the boundary, and stays the same input if the change alters the constant.
  const valuesOf = (name: string) =>
    declarations
      .filter((each) => each.name === name)
      .flatMap((each) => each.written("value")[0]?.match(wholeLiteral) ?? []);
  for (const each of hints.byName.values())
    each.literals = each.literals.flatMap((text) => (valuesOf(text).length ? valuesOf(text) : text));
  for (const [name, alias] of aliases.toReversed()) {
    const [source, copy] = [hint(name), hint(alias)];
    source.kinds.push(...copy.kinds.slice(0, 10));
    source.literals.push(...copy.literals.slice(0, 10));
    source.item ??= copy.item;
    source.parts ??= copy.parts;
    for (const member of copy.members) source.members.add(member);
  }
  // A field's type is often declared in the same file.
  for (const [, name = "", type] of target.head.declaration.file.code.matchAll(
    /^\s+(?:readonly )?(\w+)\??: ([\w |[\]<>]+?) *(?:[;=]|$)/gm,
  )) {
    if (hints.byName.has(name)) hint(name).type ??= type;
  }
  return hints;
}

/** The same name that the harness looks an answer up by. */
function nameOf(node: SgNode, calling: Calling): string | undefined {
  const { calls, members, subscripts } = calling.nodes;
  const kind = kindOf(node);
  const key = (text = "") => /^["']([\w-]+)["']$|^(\d+)$/.exec(text)?.slice(1).find(Boolean);
  if (members.includes(kind)) return (node.field("attribute") ?? node.field("property"))?.text();
  if (subscripts.includes(kind)) return key((node.field("subscript") ?? node.field("index"))?.text()) ?? "item";
  if (!calls.includes(kind)) return kind === "identifier" ? node.text() : undefined;
  const callee = /[\w$]+$/.exec(calleeOf(node)?.text() ?? "")?.[0];
  return (callee === "get" && key(argumentsOf(node)[0]?.text())) || (callee && `${callee}()`);
}

function readContext(context: string, hint: Hint, calling: Calling): void {
  const kinds = calling.clues.filter(([clue]) => clue.test(context)).map(([, kind]) => kind);
  if (arithmetic.test(context)) kinds.push("number");
  if (/§\??\.\w/.test(context) && !kinds.some(isTelling)) kinds.push("object");
  const tested = /isinstance\(§, \(?([\w, ]+)|typeof § [!=]==? ["'](\w+)|§ instanceof (\w+)/.exec(context);
  kinds.push(...(tested?.slice(1).join(" ").match(/\w+/g) ?? []).flatMap((type) => kindOfType(type, calling) ?? []));
  hint.kinds.push(...kinds);
  const compared = comparedWith.exec(context)?.slice(1).find(Boolean) ?? "";
  const literals = compared.match(new RegExp(literal, "g")) ?? [];
  hint.literals.push(...literals);
  hint.kinds.push(
    ...literals.flatMap((text): Kind | [] => (/^["']/.test(text) ? "string" : /^[-\d]/.test(text) ? "number" : [])),
  );
  const item = /(\w+) (?:in|of) §|§\??\.\w+\(\(?(\w+)[^)]*\)? *=>/.exec(context);
  const parts = /\[([\w, ]+)\] = §|^\s*(\w+(?:, \w+)+) = §$/.exec(context)?.slice(1).find(Boolean)?.match(/\w+/g);
  if (parts) Object.assign(hint, { parts, kinds: [...hint.kinds, "list"] });
  if (kinds.includes("list")) hint.item ??= item?.[1] ?? item?.[2];
  for (const field of /\{([^{}]*)\} = §/s.exec(context)?.[1]?.match(/(?<=^|,)\s*\w+/g) ?? [])
    hint.members.add(field.trim());
}

function addConstant(node: SgNode, hints: Hints, calling: Calling): void {
  const text = node.text();
  if (calling.nodes.numbers.includes(kindOf(node))) {
    const value = Number(text.replaceAll("_", ""));
    if (Number.isFinite(value)) hints.numbers.push(value);
    return;
  }
  const inside = text.replace(/^\w*("""|["'`/])|("""|["'`]|\/\w*)$/g, "");
  const isPattern = /^(r["']|\/)/.test(text) || /[{\\]/.test(inside);
  const plain = inside.replaceAll("\\n", "\n").replaceAll("\\t", "\t").replaceAll("\\r", "\r");
  // A pattern or a template is taken apart, since what it matches is made of its pieces.
  const pieces = isPattern ? (plain.replace(/\$?\{.*?\}|\\\w/g, "").match(/\w+|[^\w\\]/g) ?? []) : [plain];
  hints.strings.push(
    ...unique(pieces)
      .filter((piece) => piece.length <= 60)
      .slice(0, 12),
  );
}

/** That a value is tested for truth says little of what it is otherwise. */
export const isTelling = (kind: Kind): boolean => kind !== "none" && kind !== "boolean";

export const kindOfType = (name: string, calling: Calling): Kind | undefined =>
  calling.types.find(([pattern]) => pattern.test(name) || pattern.test(capitalised(name)))?.[1];

export function kindOfName(name: string): Kind | undefined {
  const words = wordsOf(name);
  const telling = [words[0]?.match(asksQuestion)?.[0], words.at(-1)];
  return byWord.find(([pattern]) => telling.some((word) => word && pattern.test(word)))?.[1];
}
