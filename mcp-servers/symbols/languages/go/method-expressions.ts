import { declarationsOf } from "../../resolve/meaning.js";
import type { Occurrence } from "../../resolve/occurrences.js";
import type { Resolver } from "../../resolve/resolver.js";
import { chainEndingAt } from "../../source/expressions.js";

/** Whether a method is called on a type, as in `Cart.Add(cart, 1)` or `(*shop.Cart).Add(cart, 1)`. */
export async function isCalledOnType(resolver: Resolver, { file, end }: Occurrence): Promise<boolean> {
  const receiver = chainEndingAt(file, end).at(-2);
  if (!receiver || receiver.called) return false;
  const { group } = receiver;
  // `(*Cart)(nil)` and `any.(*Cart)` are values.
  if (group && (file.code[group.end + 1] === "(" || file.code[group.start - 2] === ".")) return false;
  const nameEnd = group?.end ?? receiver.at + receiver.name.length;
  const [last, qualifier, further] = chainEndingAt(file, nameEnd).toReversed();
  // An embedded field bears the name of its type.
  if (!last?.name || last.called || further || (qualifier && !file.importsAs(qualifier.name).length)) return false;
  return declarationsOf(await resolver.meaningAt(file, nameEnd, "any")).some(({ kind }) => kind === "type");
}
