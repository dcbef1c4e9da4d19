// The resolver guesses through wrappers and loops in order to find members. A proof takes only what is written out.

import { escapeRegex } from "../../../util/index.js";
import type { Binding } from "../source/bindings.js";
import { type Declaration, isAlias } from "../source/declarations.js";
import { callAfter, chainEndingAt, hasWord } from "../source/expressions.js";
import { anyLetters } from "../source/letters.js";
import { holds, type Range } from "../source/parts.js";
import type { SourceFile } from "../source/source-file.js";
import { declarationsOf } from "./meaning.js";
import type { Resolver } from "./resolver.js";
import { inferred, plainTypes } from "./type-text.js";

/** A type, without its pointers and type arguments. All lists are one type, and so are all numbers. */
export interface WrittenType {
  is: "primitive" | "list" | "own" | "library";
  /** Equal for the same type. */
  key: string;
  declaration?: Declaration;
}

const maxDepth = 4;
const primitives = [
  { key: "string", type: new RegExp(`^(${plainTypes.string})$`), literal: /^("[^"]*"|`[^`]*`|'[^'\\]{3,}')$/ },
  {
    key: "number",
    type: new RegExp(`^(${plainTypes.number}|Integer|Long|Double)$`),
    literal: /^-?\d[\d_.]*[LlfF]?$/,
  },
  { key: "boolean", type: new RegExp(`^(${plainTypes.boolean}|Boolean)$`), literal: /^([Tt]rue|[Ff]alse)$/ },
];

function isTypeParameter(file: SourceFile, at: number, name: string): boolean {
  return file.around(at).some(({ prefix, header }) => {
    const lists = [/(^|\s)<.*>\s/s.exec(prefix), anyLetters(/^[\w$]*\s*[<[][^(]*/).exec(header)];
    return lists.some((list) => list && hasWord(list[0], name));
  });
}

/** Undefined for aliases, enums, unions and type parameters, which may stand for another type. */
export async function writtenType(
  resolver: Resolver,
  file: SourceFile,
  at: number,
  written: string,
): Promise<WrittenType | undefined> {
  const text = written.replace(/^[\s:*]*(final\s+)?/, "").trim();
  if (anyLetters(/^\[\]|^[\w.]+\[\]$/).test(text)) return { is: "list", key: "list" };
  const [, path = "", first = ""] = anyLetters(/^((\w+)[\w.]*)(<[\w\s.,?<>]*>)?$/).exec(text) ?? [];
  if (!path || isTypeParameter(file, at, first)) return undefined;
  const meaning = await resolver.typeNamed(file, at, path);
  const [declaration, another] = declarationsOf(meaning);
  if (declaration) {
    const isPlain = !another && !isAlias(declaration) && !declaration.isEnum;
    return isPlain ? { is: "own", key: `${declaration.file.path} ${declaration.nameAt}`, declaration } : undefined;
  }
  const primitive = primitives.find(({ type }) => type.test(path));
  if (primitive) return { is: "primitive", key: primitive.key };
  const source = meaning.is === "outside" && file.importsAs(first)[0];
  return source ? { is: "library", key: `${source.module} ${path}` } : undefined;
}

/** A variable that is bound twice may have another type where it is used. */
function isBoundOnce({ file, at }: Binding, name: string): boolean {
  const outermost = file.functionsAround(at).at(-1);
  const isInside = ({ start }: Range) => !outermost || holds(outermost, start);
  const names = [
    ...file.scopes.binders.filter(isInside).flatMap(({ parts }) => parts.get("name")),
    ...file.scopes.declarations.filter(isInside).flatMap((one) => one.part("parameters")),
  ];
  return names.filter(({ start, end }) => hasWord(file.code.slice(start, end), name)).length <= 1;
}

/** The type of a literal, a new object, a variable, a field or a call. */
export async function writtenTypeOf(
  resolver: Resolver,
  file: SourceFile,
  { start, end }: Range,
  depth = 0,
): Promise<WrittenType | undefined> {
  const literal = primitives.find((one) => one.literal.test(file.text.slice(start, end)));
  if (literal) return { is: "primitive", key: literal.key };
  const steps = chainEndingAt(file, end);
  const [first, last] = [steps[0], steps.at(-1)];
  if (!first?.name || !last?.name || last.indexed || depth > maxDepth) return undefined;
  const lead = file.code.slice(start, first.at).trim();
  const nameEnd = last.at + last.name.length;
  if (!/^([&*]|new|await)?$/.test(lead)) return undefined;
  if (lead === "new" || file.code[end - 1] === "}") {
    const isWhole = steps.every((step) => step === last || !step.called);
    return isWhole ? writtenType(resolver, file, start, file.code.slice(first.at, nameEnd)) : undefined;
  }
  if (last.called && callAfter(file, nameEnd)?.end !== end) return undefined;

  const meaning = await resolver.meaningAt(file, nameEnd, last.called ? "call" : "any");
  const hasBrackets = ({ code }: SourceFile) => hasBracketsAfter(code, last.name);
  if (meaning.is === "variable") {
    const { binding } = meaning;
    if (last.called || binding.each || hasBrackets(file) || !isBoundOnce(binding, last.name)) return undefined;
    if (binding.type && !inferred.test(binding.type)) return writtenType(resolver, file, binding.at, binding.type);
    return binding.value && writtenTypeOf(resolver, file, binding.value, depth + 1);
  }
  const [source, another] = declarationsOf(meaning);
  if (!source || another || source.kind === "type" || hasBrackets(source.file)) return undefined;
  if ((source.kind === "function") !== !!last.called) return undefined;
  // An overload out of view, a decorator or a coroutine gives something else than is written here.
  const isOpen = source.file.facts.dynamic
    ? /@|\basync\b/.test(source.prefix)
    : meaning.is === "declared" && meaning.partial;
  if (last.called && isOpen) return undefined;
  const type = source.written("type")[0] ?? "";
  // Of `(Cart, error)` a variable gets the first.
  const wrapped = lead === "await" ? /^[:\s]*Promise<(.*)>$/ : anyLetters(/^\((?:\w+ )?([*\w.[\]]+), [^()]*\)$/);
  return writtenType(resolver, source.file, source.nameAt, wrapped.exec(type)?.[1] ?? type);
}

/** In `String names[]` a part of the type follows the name. Without `name`, any name counts. */
export const hasBracketsAfter = (code: string, name?: string): boolean =>
  anyLetters(`${name ? `\\b${escapeRegex(name)}` : "\\w"}\\s*\\[\\]\\s*[=;,)]`).test(code);
