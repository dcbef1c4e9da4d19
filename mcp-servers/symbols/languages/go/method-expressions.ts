import { posix } from "node:path";
import { localBinding } from "../../source/bindings.js";
import type { Declaration } from "../../source/declarations.js";
import { chainEndingAt, type Step } from "../../source/expressions.js";
import { isSmallName } from "../../source/letters.js";
import type { SourceFile } from "../../source/source-file.js";

/**
 * Whether a method may be called on a type, as in `Cart.Add(cart, 1)` or `(*shop.Cart).Add(cart, 1)`. That is so rare
 * that it only ever excuses a call: a value that was taken for a type would lack an argument.
 */
export function isCalledOnType(receiver: Step | undefined, method: Declaration, file: SourceFile): false | "either" {
  if (!receiver || receiver.called) return false;
  const { group } = receiver;
  // `(*Cart)(nil)` and `any.(*Cart)` are values.
  if (group && (file.code[group.end + 1] === "(" || file.code[group.start - 2] === ".")) return false;
  const steps = chainEndingAt(file, group?.end ?? receiver.at + receiver.name.length);
  const [last, qualifier, further] = steps.toReversed();
  if (!last?.name || last.called || further || (qualifier && !file.importsAs(qualifier.name).length)) return false;
  if (localBinding(file, (qualifier ?? last).name, last.at)) return false;
  const isAtHome = qualifier
    ? file.importsAs(qualifier.name).some(({ module }) => posix.basename(module) === posix.basename(method.namespace))
    : file.defaultNamespace === method.namespace;
  const inView = [...(qualifier ? [] : file.declarations), ...(isAtHome ? method.file.declarations : [])];
  const named = inView.find(({ name, owner, local }) => name === last.name && owner === undefined && !local);
  // What another file declares is more often a type if it is exported, and a variable if not.
  const mayBeType = last.name === method.owner || (named ? named.kind === "type" : !isSmallName(last.name));
  return mayBeType && "either";
}
