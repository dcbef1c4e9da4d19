import type { SgNode } from "@ast-grep/napi";
import { lineSpan } from "../../policies/index.js";
import { escapeRegex } from "../../util/index.js";
import { type Change, changedFile, roleOf } from "../repo/index.js";
import {
  capturesOf,
  docStart,
  findKinds,
  kindOf,
  type Occurrence,
  parse,
  type Resolver,
  type SourceFile,
} from "../symbols/index.js";
import { argumentsOf, calleeOf, inputOf, isDefined } from "./calls.js";
import type { Callable, Calling } from "./languages/index.js";
import { endOf, nodesAround, startOf } from "./nodes.js";
import { isDirectUse, type Target } from "./targets.js";
import type { Input } from "./types.js";

const maxExamples = 40;
const maxValueLength = 400;

/** The calls that head already makes of a function: in its callers, its tests and its documentation. */
export async function examplesOf(target: Target, change: Change, resolver: Resolver): Promise<Input[]> {
  const { head, calling, uses } = target;
  const inputs: Input[] = [];
  for (const use of uses.filter(({ call }) => call).slice(0, 3 * maxExamples)) {
    const call = callAt(use, calling);
    const input = call && inputOf(call, head, (node) => usable(lastValue(node, use.file), head, calling));
    if (!input) continue;
    const site = lineSpan(use.file.path, use.line);
    const isReal = isCertain(call, use, target, change) && (await isDirectUse(resolver, use, head.declaration));
    // A receiver that is only a name says nothing of how the object is made.
    const receiver = input.receiver?.includes("(") ? input.receiver : undefined;
    inputs.push({ ...input, receiver, origin: isReal ? "caller" : "example", site });
  }
  const distinct = new Map(
    [...documented(head, calling), ...inputs].map((input) => [
      JSON.stringify([input.args, input.receiver, input.origin]),
      input,
    ]),
  );
  return [...distinct.values()]
    .filter(({ args }) => Object.values(args).every((value) => value.length <= maxValueLength))
    .sort((a, b) => Number(b.origin === "caller") - Number(a.origin === "caller"))
    .slice(0, maxExamples);
}

const callAt = ({ file, at, end }: Occurrence, { nodes }: Calling) =>
  nodesAround(file, at).findLast((node) => {
    const callee = nodes.calls.includes(kindOf(node)) && calleeOf(node);
    return callee && endOf(callee) === end;
  });

/** Whether the project surely makes this very call, did so before, and is not ready for it to fail. */
function isCertain(call: SgNode, use: Occurrence, { head, calling }: Target, change: Change): boolean {
  // A test may have prepared the ground, and is run as a test.
  const isSettled = roleOf(use.file.path) === "source" && !changedFile(change, use.file.path);
  const isGuarded = call.ancestors().some((node) => /^(try|with|if)_statement$|ternary|conditional/.test(kindOf(node)));
  const isHandled = /^\s*\.(catch|then)\b/.test(use.file.text.slice(endOf(call)));
  const isLiteral = argumentsOf(call).every((argument) => isUsedAsWritten(argument, head, calling));
  return isLiteral && isSettled && !isGuarded && !isHandled && !head.owner;
}

/** Whether an argument needs no name, and `usable` neither drops it nor alters a string in it. */
function isUsedAsWritten(argument: SgNode, callable: Callable, calling: Calling): boolean {
  const text = usable(argument, callable, calling);
  const isName = (word: SgNode) => /^(shorthand_property_)?identifier$/.test(kindOf(word));
  const hasNames = wordsIn(argument).some((word) => isName(word) && word.next()?.text() !== "=");
  return !!text && !hasNames && findKinds(argument, calling.nodes.strings).every((each) => text.includes(each.text()));
}

/** The smallest pieces of some code, without what its strings say. */
const wordsIn = (node: SgNode): SgNode[] =>
  node.isLeaf() ? (/string|regex/.test(kindOf(node)) ? [] : [node]) : node.children().flatMap(wordsIn);

/** A variable is replaced by what it was last given. */
function lastValue(node: SgNode, file: SourceFile): SgNode {
  const at = startOf(node);
  const declaration =
    node.kind() === "identifier" && file.declarations.findLast(({ name, end }) => name === node.text() && end <= at);
  const [value] = declaration ? declaration.part("value") : [];
  const written = value && nodesAround(file, value.start).findLast((each) => endOf(each) >= value.end);
  return written ?? node;
}

/** A value's text, or none if it needs a name that the function's module does not have. */
function usable(value: SgNode, { declaration: { file } }: Callable, calling: Calling): string {
  const text = findKinds(value, ["comment"]).reduce((rest, comment) => rest.replace(comment.text(), ""), value.text());
  const isBound = (name: string) =>
    new RegExp(`(lambda|for|function)\\b[^:{]*\\b${escapeRegex(name)}\\b|\\b${escapeRegex(name)}\\b[^=]*=[^=]`).test(
      text,
    );
  const isKnown = (name: string) => isBound(name) || isDefined(name, file, calling);
  const names = findKinds(value, ["identifier"]).filter((name) => name.prev()?.text() !== ".");
  const needsItsPlace = wordsIn(value).some((word) => /^(await|this|require)$/.test(word.text()));
  const isWhole = names.every((name) => isKnown(name.text())) && !needsItsPlace;
  return isWhole ? text.replace(/\s*\n\s*/g, " ") : "";
}

/** Examples in a doc comment or docstring, with the variables that they set. */
function documented(callable: Callable, calling: Calling): Input[] {
  const { file, start, end } = callable.declaration;
  const text = file.text.slice(file.rangeOfLine(docStart(callable.declaration)).start, Math.min(end, start + 4000));
  const lines = capturesOf(text, /^[ \t]*(?:>>>|\.\.\.|\*) +(.*)/gm);
  const variables = new Map<string, string>();
  return lines.flatMap((line) => {
    const [, name, value] = /^(?:const |let |var )?(\w+) = (.*?);?$/.exec(line) ?? [];
    const root = line.includes("(") && line.split("(").length === line.split(")").length && parse(file.language, line);
    const calls = root ? findKinds(root, calling.nodes.calls) : [];
    const inputs = calls.flatMap(
      (call) => inputOf(call, callable, (node) => variables.get(node.text()) ?? usable(node, callable, calling)) ?? [],
    );
    if (name && value && !/[[({,]$/.test(value)) variables.set(name, value);
    return inputs.map((input): Input => ({ ...input, origin: "example" }));
  });
}
