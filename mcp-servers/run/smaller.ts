import { pickBy } from "../../util/index.js";
import { findKinds, itemsOf, parse } from "../symbols/index.js";
import { parametersOf } from "./calls.js";
import { endOf, startOf } from "./nodes.js";
import type { Target } from "./targets.js";
import type { Input } from "./types.js";

const without = (values: Record<string, string>, name: string) => pickBy(values, (_, other) => other !== name);

/** Each input that is one step simpler: it lacks an answer, an optional argument, or an item of a list or map. */
export function smallerThan(input: Input, { head, base, calling }: Target): Input[] {
  const lessAnswered = Object.keys(input.answers).map((name) => ({ ...input, answers: without(input.answers, name) }));
  // What a person or a model wrote is realistic as it stands.
  if (input.origin) return lessAnswered;
  const parameters = [head, base].flatMap(parametersOf);
  const isOptional = (name: string) => parameters.every((each) => each.name !== name || each.optional);
  const shorter = (value: string) => {
    const text = `(${value})`;
    const literals = /[[{]/.test(value)
      ? findKinds(parse(head.declaration.file.language, text), calling.nodes.collections)
      : [];
    return literals
      .flatMap(itemsOf)
      .map((item) =>
        (text.slice(0, startOf(item)) + text.slice(endOf(item)).replace(/^, /, ""))
          .replace(/, (?=[\]}])/, "")
          .slice(1, -1),
      );
  };
  return [
    ...lessAnswered,
    ...Object.keys(input.args).flatMap((name) =>
      isOptional(name) ? { ...input, args: without(input.args, name) } : [],
    ),
    ...(["args", "answers"] as const).flatMap((part) =>
      Object.entries(input[part]).flatMap(([name, value]) =>
        shorter(value).map((less) => ({ ...input, [part]: { ...input[part], [name]: less } })),
      ),
    ),
  ];
}
