import type { Occurrence } from "../../resolve/occurrences.js";
import { partner } from "../../source/brackets.js";
import type { Declaration } from "../../source/declarations.js";
import { type Call, isInHeader } from "../../source/expressions.js";
import { anyLetters } from "../../source/letters.js";
import type { Parameter } from "../../source/parameters.js";
import { type CallFacts, type Misfit, never } from "../facts/calls.js";

const constructorName = "init";

/** Ends where a brace opens the body of a statement or a declaration, and no closure. */
const header = anyLetters(
  /((?<![#.])\b(if|while|for|switch|catch|extension|class|struct|enum|actor|protocol|where)\s[^{}]*|(->|:|&|\bis|\bas[?!]?)\s*((some|any) )?[\w.]+)$/,
);

const holdsNoClosure = /^(U?Int\d*|Double|(CG)?Float|Bool|String|URL|Date|Data|\[.*\])[?!]?$/;

/** A reference such as `move(to:by:)` writes the labels without their values. */
function labelsOf({ arguments: passed }: Call, { file }: Occurrence): string[] {
  const [only, second] = passed.map(({ start, end }) => file.code.slice(start, end));
  if (only && !second && anyLetters(/^(\w+:)+$/).test(only))
    return only
      .slice(0, -1)
      .split(":")
      .map((label) => label.replace(/^_$/, ""));
  return passed.map(({ name = "" }) => name);
}

/** How many closures follow a call: the first has no label. */
function closuresAfter({ block, end }: Call, { file: { code } }: Occurrence): number {
  let count = 0;
  for (let at = end, next = block && /^\s*\{/.exec(code.slice(at)); next; count++) {
    at = Math.max(partner(code, at + next[0].length - 1), at) + 1;
    next = anyLetters(/^\s*\w+:\s*\{/).exec(code.slice(at, at + 200));
  }
  return count;
}

/** Arguments come in the order of their parameters, each under its label. One with a default can be skipped. */
function misfit(parameters: Parameter[], call: Call, site: Occurrence): Misfit | undefined {
  const labels = labelsOf(call, site);
  const skipped: Parameter[] = [];
  let [taken, reached] = [0, 0];
  for (const [index, parameter] of parameters.entries()) {
    if (labels[taken] === parameter.label) {
      do taken++;
      while (parameter.type.endsWith("...") && labels[taken] === "");
      reached = index + 1;
    } else if (!parameter.optional) skipped.push(parameter);
  }
  const stranger = labels.find((name) => name && !parameters.some(({ label }) => label === name));
  if (stranger) return { is: "unknown name", name: stranger };
  const misplaced = labels.slice(taken).find(Boolean);
  const isShort = skipped.some(({ label }) => !labels.includes(label ?? ""));
  if (misplaced && !isShort && labels[taken]) return { is: "misplaced", name: misplaced };
  const open = parameters.slice(reached).filter(({ type }) => !holdsNoClosure.test(type));
  const closures = closuresAfter(call, site);
  const byClosure = skipped.filter((one) => open.includes(one));
  const filled = byClosure.slice(Math.max(byClosure.length - closures, 0));
  const parameter = skipped.find((one) => !filled.includes(one));
  if (parameter) return { is: "missing", parameter };
  const isClosure = closures > 0 && !isInHeader(site.file, site.at + 1);
  const isOver = taken < labels.length || (isClosure && !open.length);
  return isOver ? { is: "surplus", takes: Math.min(parameters.length, labels.length) } : undefined;
}

/** A struct that declares no initialiser takes its stored properties, in their order. */
function memberwise({ prefix, members, file, start, end }: Declaration): Parameter[] | undefined {
  if (!/\bstruct\s+$/.test(prefix) || members.some(({ isConstructor }) => isConstructor)) return undefined;
  // A quoted name is not read as a declaration, and the build decides on a conditional one.
  if (/\b(let|var) `|^\s*#if.*\n\s*(@\w+.*\s+)?(\w+ )*(let|var) /m.test(file.code.slice(start, end))) return undefined;
  return members.flatMap((member): Parameter[] => {
    const [body] = member.part("body");
    const isComputed = body && !/^\{\s*(will|did)Set\b/.test(file.code.slice(body.start, body.end));
    const hasValue = member.part("value").length > 0;
    const isFixed = /\blet\s+$/.test(member.prefix);
    if (member.shape.kind !== "variable" || isComputed || /\bstatic\b/.test(member.prefix) || (isFixed && hasValue))
      return [];
    const type = member.written("type")[0]?.replace(/^:\s*/, "") ?? "";
    // Most property wrappers can do without a value.
    const isWrapped = /@(?!(Binding|Bindable|ObservedObject|ViewBuilder)\b)/.test(member.prefix);
    const optional = hasValue || isWrapped || (!isFixed && /[?!]$|^Optional</.test(type));
    // A builder's property is given as a closure.
    return [
      {
        name: member.name,
        label: member.name,
        type: /Builder\b/.test(member.prefix) ? `() -> ${type}` : type,
        optional,
        role: "named",
      },
    ];
  });
}

export const calls: CallFacts = {
  parameterOrder: "name: type",
  amendParameter(read, head) {
    const label = /^`?([\p{L}\p{N}_]+)/u.exec(head)?.[1]?.replace(/^_$/, "") ?? "";
    const name = /([\p{L}\p{N}_]+)`?\s*(:|$)/u.exec(head)?.[1] ?? read.name;
    // A pack, like a variadic parameter, takes any number of arguments.
    const type = read.type.replace(/^\s*repeat (.*)/s, "$1...");
    return { name, label, type, optional: read.optional || type.endsWith("..."), role: label ? "named" : "plain" };
  },
  // The standard library's functions are overloads of those that share their name.
  hidesParameters: ({ owner, name, file }) => owner === undefined && file.isBuiltin(name),
  overloads: true,
  hidesArguments: never,
  namedArgument: /^`?([\p{L}\p{N}_]+)`?\s*:/u,
  misfit,
  trailingBlock: { unlessAfter: header },
  constructorName,
  impliedParameters: memberwise,
  constructorWords: [constructorName],
};
