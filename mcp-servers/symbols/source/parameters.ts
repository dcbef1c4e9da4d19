import { singleLine } from "../../../util/index.js";
import { partner, splitList } from "./brackets.js";
import type { Declaration } from "./declarations.js";
import { anyLetters } from "./letters.js";
import type { Range } from "./parts.js";

export interface Parameter {
  /** A destructuring pattern is its own name. */
  name: string;
  /** What a call must write before the argument, where that is not the name. Empty for nothing. */
  label?: string;
  type: string;
  optional: boolean;
  /** `self` takes the object, `rest` all further positional arguments and `options` all further named ones. */
  role: "plain" | "self" | "rest" | "options" | "named";
}

/** Drops annotations and attributes, which can hold any sign. */
function withoutAnnotations(text: string, bracketed: boolean): string {
  const mark = (bracketed ? anyLetters(/@[\w.:]+(\()?|^#?(\[)/) : anyLetters(/@[\w.:]+(\()?|^#(\[)/)).exec(text);
  if (!mark) return text;
  const last = mark.index + mark[0].length - 1;
  const end = mark[1] || mark[2] ? Math.max(partner(text, last), last) : last;
  return withoutAnnotations((text.slice(0, mark.index) + text.slice(end + 1)).trim(), bracketed);
}

/** The offset of a sign outside all brackets, or the text's length. */
function topLevel(text: string, sign: RegExp): number {
  for (let index = 0; index < text.length; index++) {
    if ("([{".includes(text[index] ?? "")) index = Math.max(partner(text, index), index);
    else if (sign.test(`${text[index - 1] ?? " "}${text.slice(index, index + 2)}`)) return index;
  }
  return text.length;
}

function typeThenName(head: string) {
  const pointer = anyLetters(/\(\s*(?:\w+\s*)?[*&^]\s*(\w*)\s*\)/).exec(head);
  const [, type = "", name = ""] = anyLetters(/^(.*?)([\w$]*)\s*(?:\[[^\]]*\]\s*)*$/s).exec(head) ?? [];
  if (pointer) return { name: pointer[1] ?? "", type: head.replace(pointer[0], "(*)") };
  return { name, type };
}

function nameThenType(head: string) {
  const [, name = "", type = ""] = anyLetters(/^(\w+(?=\s|$))?(.*)$/s).exec(head) ?? [];
  return { name, type };
}

function nameColonType(head: string) {
  const colon = topLevel(head, /^[^:]:(?!:)/);
  const name = head.slice(0, colon).trim();
  return {
    name: /[[{(]/.test(name) ? name : (anyLetters(/([\w$]+)\??$/).exec(name)?.[1] ?? ""),
    type: head.slice(colon + 1),
  };
}

const readers = { "type name": typeThenName, "name type": nameThenType, "name: type": nameColonType };

export function parametersOf(declaration: Declaration, list: Range): Parameter[] {
  const { code, facts } = declaration.file;
  const open = code[list.start] === "|" ? 0 : code.slice(list.start, list.end).search(/\((?!\s*")/);
  const enclosed = open >= 0 && /[)|]/.test(code[list.end - 1] ?? "");
  const inside = enclosed ? { start: list.start + open + 1, end: list.end - 1 } : list;
  const parameters: Parameter[] = [];
  let namedOnly = false;
  for (const item of splitList(code, inside)) {
    const text = withoutAnnotations(code.slice(item.start, item.end), facts.parameterOrder === "type name");
    const equals = topLevel(text, /^[^=<]=(?![>=])/);
    const head = text.slice(0, equals).trim();
    const { name, type } = readers[facts.parameterOrder](head);
    const read: Parameter = { name, type, optional: equals < text.length, role: namedOnly ? "named" : "plain" };
    if (!parameters.length && facts.objectParameter?.matches?.(head, declaration)) read.role = "self";
    else if (facts.namedArgument && head.startsWith("**")) read.role = "options";
    else if (isRest(head, declaration)) read.role = "rest";
    namedOnly ||= read.role === "rest";
    const parameter = facts.amendParameter ? facts.amendParameter(read, head, item.start, declaration) : read;
    if (parameter) parameters.push({ ...parameter, type: singleLine(parameter.type) });
  }
  facts.amendParameters?.(parameters);
  return parameters;
}

const isRest = (head: string, { file }: Declaration) =>
  (!!file.facts.overloads && anyLetters(/^(\w+\s+)*(params|vararg)\s+\w/).test(head)) ||
  (file.facts.parameterOrder === "name: type" ? anyLetters(/^\.\.\.|^\w+: \.\.\.$/) : /^[^({]*\.\.\./).test(head) ||
  (!!file.facts.dynamic && head.startsWith("*"));
