import type { SgNode } from "@ast-grep/napi";
import {
  type Declaration,
  findKinds,
  itemsOf,
  kindOf,
  type Language,
  type Parameter,
  parse,
  type SourceFile,
} from "../symbols/index.js";
import type { Callable, Calling } from "./languages/index.js";
import { isName } from "./nodes.js";
import type { Input } from "./types.js";

export const calleeOf = (call: SgNode): SgNode | null => call.field("function") ?? call.field("constructor");

export const argumentsOf = (call: SgNode): SgNode[] => itemsOf(call.field("arguments"));

/** The value of an argument that is given by name. */
export const keywordValue = (argument: SgNode): SgNode | null =>
  argument.kind() === "keyword_argument" ? argument.field("value") : null;

/** It stands for any number of arguments. */
export const isSpread = (argument: SgNode): boolean => /spread|splat/.test(kindOf(argument));

/** A parameter that is a pattern goes by a made-up name. */
export const parameterName = (name: string, index: number): string => (isName(name) ? name : `options${index || ""}`);

/** The parameters that a caller fills. */
export const parametersOf = ({ declaration }: Callable): Parameter[] =>
  (declaration.parameters ?? [])
    .map((each, index) => ({ ...each, name: parameterName(each.name, index) }))
    .filter(({ role }) => role !== "self" && role !== "options");

/** The call that an input makes on one side. Arguments are named as on head; a renamed parameter keeps its place. */
export function callText(input: Input, callable: Callable, head: Callable, calling: Calling): string {
  if (input.verbatim) return input.verbatim;
  const { name, form } = callable;
  const [own, heads] = [parametersOf(callable), parametersOf(head)];
  const isOwn = (other: Parameter | undefined) => own.some((each) => each.name === other?.name);
  const args: string[] = [];
  let gaps = 0;
  for (const [index, parameter] of own.entries()) {
    const isRenamed = !heads.some((each) => each.name === parameter.name) && heads[index] && !isOwn(heads[index]);
    const value = input.args[(isRenamed && heads[index]?.name) || parameter.name];
    if (value === undefined) gaps++;
    else if (!calling.skipped && (parameter.role === "named" || (gaps && parameter.role === "plain"))) {
      args.push(`${parameter.name}=${value}`);
    } else {
      const items = parameter.role === "rest" ? (/^\[(.*)\]$/s.exec(value)?.[1] ?? calling.spread + value) : value;
      if (calling.skipped) args.push(...Array(gaps).fill(calling.skipped));
      if (calling.skipped) gaps = 0;
      if (items) args.push(items);
    }
  }
  const callee = form === "constructor" ? calling.construct(name) : input.receiver ? `${input.receiver}.${name}` : name;
  return `${callee}${form === "getter" ? "" : `(${args.join(", ")})`}${input.next === undefined ? "" : `(${input.next})`}`;
}

/** The input that a call in source makes, if it is a call of this function. */
export function inputOf(call: SgNode, callable: Callable, text = (node: SgNode) => node.text()): Input | undefined {
  const callee = calleeOf(call);
  const lastName = (dotted = "") => dotted.replace(/.*\./s, "");
  if (lastName(callee?.text()) !== lastName(callable.name)) return undefined;
  const parameters = parametersOf(callable);
  const args: Input["args"] = {};
  const rest: string[] = [];
  for (const [index, argument] of argumentsOf(call).entries()) {
    const [name, value] = [argument.field("name")?.text(), keywordValue(argument)];
    const parameter = parameters[index];
    if (name && value) {
      if (!parameters.some((each) => each.name === name)) return undefined;
      args[name] = text(value);
    } else if (isSpread(argument)) return undefined;
    else if (parameter?.role === "plain") args[parameter.name] = text(argument);
    else rest.push(text(argument));
  }
  const restName = parameters.find(({ role }) => role === "rest")?.name;
  if (rest.length && !restName) return undefined;
  if (restName) args[restName] = `[${rest.join(", ")}]`;
  const object = callable.form === "method" ? callee?.field("object") : undefined;
  return { args, answers: {}, ...(object && { receiver: text(object) }) };
}

/** The input that an expression is, from its first character to its last. */
export function inputIn(source: string, callable: Callable, calling: Calling): Input | undefined {
  const text = source.trim().replace(/^await\s+|;$/g, "");
  const [call] = findKinds(parse(callable.declaration.file.language as Language, text), calling.nodes.calls);
  return call?.text() === text ? inputOf(call, callable) : undefined;
}

/** Whether a script at the end of a file has this name from the language or from the module. */
export const isDefined = (
  name: string,
  file: SourceFile,
  calling: Pick<Calling, "isGlobal">,
  except?: Declaration,
): boolean =>
  calling.isGlobal(name, file) ||
  file.importsAs(name).length > 0 ||
  file.declarations.some((one) => one !== except && !one.parent && one.name === name);
