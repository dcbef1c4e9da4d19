import {
  type Call,
  type Declaration,
  hasBracketsAfter,
  type Occurrence,
  type Parameter,
  type Resolver,
  type WrittenType,
  writtenType,
  writtenTypeOf,
} from "../../symbols/index.js";
import { slotsOf } from "./fit.js";

interface Slot {
  /** Counted from 1. */
  place: number;
  parameter: Parameter;
  takes: WrittenType | undefined;
  given?: WrittenType;
}

/** The argument of `wrong` has the type that `other` takes. */
export interface Swap {
  wrong: Slot;
  other: Slot;
  sure: boolean;
}

const same = (a?: WrittenType, b?: WrittenType) => !!a && a.key === b?.key;

/** Two arguments of a call that has the right number of them, if their types show that they are in each other's place. */
export async function swapIn(resolver: Resolver, callee: Declaration, site: Occurrence, call: Call) {
  const rule = callee.file.facts.argumentTypes;
  const count = call.arguments.length;
  if (!rule || !site.file.facts.argumentTypes || count < 2 || call.arguments.some(({ name, spread }) => name || spread))
    return undefined;
  const slots: Slot[] = [];
  for (const [index, parameter] of slotsOf(callee, site).slice(0, count).entries()) {
    const takes = await writtenType(resolver, callee.file, callee.nameAt, parameter.type);
    slots.push({ place: index + 1, parameter, takes });
  }
  if (hasBracketsAfter(callee.definition.signature) && callee.file.facts.parameterOrder === "type name")
    return undefined;
  const typed = slots.filter(({ takes }) => takes);
  if (new Set(typed.map(({ takes }) => takes?.key)).size < 2) return undefined;
  for (const slot of typed) {
    const argument = call.arguments[slot.place - 1];
    slot.given = argument && (await writtenTypeOf(resolver, site.file, argument));
  }

  const isExact = ({ declaration, is }: WrittenType, given: WrittenType) =>
    declaration
      ? !!rule.exact?.test(declaration.file.code.slice(declaration.nameAt, declaration.headerEnd + 6))
      : is === "primitive" && given.is !== "library";
  const unsettled = typed.filter(({ given, takes }) => !same(given, takes));
  const swaps = unsettled.flatMap((wrong) =>
    unsettled.flatMap((other): Swap[] => {
      const { takes, given } = wrong;
      if (!takes || !given || !same(given, other.takes)) return [];
      // One argument may be of a subtype of what its parameter takes, but two types are not each other's subtypes.
      if (same(other.given, takes)) return [{ wrong, other, sure: !!rule.nominal || isExact(takes, given) }];
      return rule.enforced && isExact(takes, given) ? [{ wrong, other, sure: true }] : [];
    }),
  );
  return swaps.find(({ sure }) => sure) ?? swaps[0];
}
