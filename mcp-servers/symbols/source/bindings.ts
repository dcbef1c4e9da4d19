import type { Declaration } from "./declarations.js";
import { documentedParameter } from "./docs.js";
import { hasWord } from "./expressions.js";
import { anyLetters } from "./letters.js";
import { holds, type Range } from "./parts.js";
import type { Binder } from "./scopes.js";
import type { SourceFile } from "./source-file.js";

/** What the source says about a variable: its declared type, its first value, or the collection it runs over. */
export interface Binding {
  file: SourceFile;
  at: number;
  type?: string;
  value?: Range;
  each?: Range;
}

/** The nearest parameter or local variable of that name. */
export function localBinding(file: SourceFile, name: string, at: number): Binding | undefined {
  const functions = file.functionsAround(at);
  const outermost = functions.at(-1)?.start ?? 0;
  const candidates = file.scopes.binders.filter(
    ({ start, within }) => start >= outermost && (!within || holds(within, at)),
  );
  for (const scope of [...functions, undefined]) {
    const own = candidates.filter(({ within }) => (scope ? within === scope : within?.shape.kind !== "function"));
    const found = own.flatMap((binder) => (inScope(file, binder, name, at) && bindingOf(file, binder, name, at)) || []);
    const parameter = scope && parameterBinding(scope, name);
    // Where any assignment declares, a declared type outlives later assignments.
    const typed = file.facts.functionScope && [parameter, ...found].findLast((binding) => binding?.type);
    const binding = typed || found.at(-1) || parameter;
    if (binding) return binding;
  }
  return undefined;
}

function inScope(file: SourceFile, binder: Binder, name: string, at: number): boolean {
  const { parts, shape } = binder;
  if (binder.start > at && !shape.whole) return false;
  if (!file.code.slice(binder.start, Math.min(binder.end, binder.start + 400)).includes(name)) return false;
  if (shape.binds && shape.whole) return parts.get("whole").some((whole) => holds(whole, at));
  if (binder.start > at) return false;
  if (file.facts.functionScope) return true;
  if (shape.binds) return holds(binder, at);
  return parts.get("block").every((block) => holds(block, at));
}

function bindingOf(file: SourceFile, { parts, start }: Binder, name: string, at = -1): Binding | undefined {
  const textsOf = (part: "name" | "type") => parts.get(part).map((range) => file.text.slice(range.start, range.end));
  const names = textsOf("name");
  // `a.b = 1` and `a[0] = 1` bind nothing; `(a, b) = pair` does.
  const index = names.findIndex(
    (text) => text === name || (!anyLetters(/^@?[\w$]+(\.|->|\[)/).test(text) && hasWord(text, name)),
  );
  if (index < 0) return undefined;
  const [each] = parts.get("each");
  const values = each ? [] : parts.get("value");
  // In `x = x.next()` the name on the right is the earlier one.
  // In `let a = f(), let b = a.g()` it is this one.
  const isPast = parts.get("name").some(({ start }) => (values[index]?.end ?? at) <= start && start < at);
  if (!isPast && [each, ...values].some((range) => range && holds(range, at))) return undefined;
  const plain = names[index]?.replace(anyLetters(/^mut |^(?:Some|Ok)\((?:ref |mut )*(\w+)\)$/), "$1") === name;
  if (!plain) return { file, at: start };
  const [type] = textsOf("type");
  return { file, at: start, type, value: values[index], each: index === names.length - 1 ? each : undefined };
}

function parameterBinding(scope: Declaration, name: string): Binding | undefined {
  const { file, nameAt: at } = scope;
  const [, receiver, type] = anyLetters(/^\((\w+)\s+(.*)\)$/).exec(scope.written("receiver")[0] ?? "") ?? [];
  if (receiver === name) return { file, at, type };
  const parameter = scope.parameters?.find((candidate) => hasWord(candidate.name, name));
  if (!parameter) return undefined;
  if (parameter.name !== name || parameter.role === "rest" || parameter.role === "options") return { file, at };
  return { file, at, type: parameter.type || (file.facts.dynamic && documentedParameter(scope, name)?.type) };
}

/** A field that no declaration names: a constructor's parameter, or `self.name = …` in a method. */
export function implicitField(type: Declaration, name: string): Binding | undefined {
  const { file } = type;
  const { self, separators } = file.facts;
  const spellings = name.startsWith("@")
    ? [name]
    : self.flatMap((word) => separators.map((sign) => word + sign + name));
  const assigned = file.scopes.binders.flatMap((binder) => {
    const spelling = holds(type, binder.start) && spellings.find((text) => file.code.startsWith(text, binder.start));
    return (spelling && bindingOf(file, binder, spelling)) || [];
  });
  const isEmpty = ({ value }: Binding) =>
    !value || /^(None|null|nil|undefined)$/.test(file.code.slice(value.start, value.end));
  const best = assigned.find((binding) => binding.type) ?? assigned.find((binding) => !isEmpty(binding)) ?? assigned[0];

  const holders = [
    type,
    ...(file.facts.promotesParameters ? type.members.filter((member) => member.isConstructor) : []),
  ];
  return (
    best ?? holders.flatMap((holder) => parameterBinding(holder, name) ?? parameterBinding(holder, `$${name}`) ?? [])[0]
  );
}
