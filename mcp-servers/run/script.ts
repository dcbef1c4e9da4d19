import type { SgNode } from "@ast-grep/napi";
import { escapeRegex, spliced } from "../../util/index.js";
import { kindOf, type Language, languageOf, parse, rangeOf } from "../symbols/index.js";
import { argumentsOf, calleeOf, isSpread, keywordValue } from "./calls.js";
import { type Calling, commentMarks } from "./languages/index.js";
import { endOf, startOf } from "./nodes.js";
import type { Trial } from "./session.js";

/** Code that runs at the end of a module. The value of its last expression is its outcome. */
export interface Script {
  path: string;
  isolated: boolean;
  answers: Record<string, string>;
  code: string;
}

const commentStart = `^(?:${commentMarks.map(escapeRegex).join("|")})`;
const isolation = ", with stand-ins for its imports";

/** The text of a proof. It holds all that is needed to run it again. */
export const scriptText = ({ path, isolated, answers, code }: Script, comment: string): string =>
  [
    `${comment} In ${path}${isolated ? isolation : ""}`,
    ...Object.entries(answers).map(([name, value]) => `${comment} given ${name} = ${value.replace(/\n\s*/g, " ")}`),
    code,
  ].join("\n");

export function readScript(text: string, path = ""): Script {
  const [header, named, isolated] = new RegExp(`${commentStart} In (.+?)(${isolation})?\n`).exec(text) ?? [""];
  const given = new RegExp(String.raw`${commentStart} given (\S+) = (.*)\n`, "gm");
  return {
    path: path || (named ?? ""),
    isolated: isolated !== undefined,
    answers: Object.fromEntries(Array.from(text.matchAll(given), ([, name, value]) => [name, value])),
    code: text.slice(header.length).replace(given, ""),
  };
}

/** Splits off the last expression. If that is a call, the harness is told to watch what it is given. */
export async function trialOf({ path, answers, code }: Script, calling: Calling): Promise<Omit<Trial, "seconds">> {
  const source = await calling.plain(code);
  const statements = parse(languageOf(path) as Language, source).children();
  const last = statements.findLast((node) => node.kind() !== "comment");
  const expression = last?.kind() === "expression_statement" ? last.child(0) : undefined;
  if (!expression || /assignment/.test(kindOf(expression))) {
    return { setup: source, expression: calling.values.none[0] ?? "", answers };
  }
  const call = /^await/.test(kindOf(expression)) ? (expression.child(1) ?? expression) : expression;
  const given = calling.nodes.calls.includes(kindOf(call)) ? givenTo(call) : [];
  const observed = given.map(([name, node]) => ({ ...rangeOf(node), text: `__observe("${name}", ${node.text()})` }));
  const watched = spliced(source.slice(0, endOf(call)), observed).slice(startOf(call));
  return { setup: source.slice(0, startOf(expression)), expression: watched, answers };
}

/** A variable goes by its name, and anything else by its place. */
function givenTo(call: SgNode): [string, SgNode][] {
  const receiver = call.field("function") && calleeOf(call)?.field("object");
  const values = argumentsOf(call).map((node) => keywordValue(node) ?? node);
  const named = (node: SgNode, otherwise: string): [string, SgNode] => [
    node.kind() === "identifier" ? node.text() : otherwise,
    node,
  ];
  return [
    ...(receiver ? [named(receiver, "the object")] : []),
    ...values.map((node, index) => named(node, `argument ${index + 1}`)),
  ].filter(([, node]) => !isSpread(node) && !isGenerator(call));
}

/** `sum(x for x in xs)` has no list of arguments. */
const isGenerator = (call: SgNode) => !/^argument(s|_list)$/.test(kindOf(call.field("arguments")));
