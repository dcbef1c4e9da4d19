import { posix } from "node:path";
import { localBinding } from "../../source/bindings.js";
import type { Declaration } from "../../source/declarations.js";
import { chainEndingAt, type Step } from "../../source/expressions.js";
import { isSmallName } from "../../source/letters.js";
import type { SourceFile } from "../../source/source-file.js";

/** Whether a method is called on a type, as in `Cart.Add(cart, 1)` or `(*shop.Cart).Add(cart, 1)`. */
export function isCalledOnType(receiver: Step | undefined, method: Declaration, file: SourceFile): boolean | "either" {
  // `(*Cart)(nil)` is a value.
  if (!receiver || receiver.called || (receiver.group && file.code[receiver.group.end + 1] === "(")) return false;
  const steps = chainEndingAt(file, receiver.group?.end ?? receiver.at + receiver.name.length);
  const [last, qualifier, further] = steps.toReversed();
  if (!last?.name || last.called || further || (qualifier && !file.importsAs(qualifier.name).length)) return false;
  if (localBinding(file, (qualifier ?? last).name, last.at)) return false;
  const isAtHome = qualifier
    ? file.importsAs(qualifier.name).some(({ module }) => posix.basename(module) === posix.basename(method.namespace))
    : file.defaultNamespace === method.namespace;
  const inView = [...(qualifier ? [] : file.declarations), ...(isAtHome ? method.file.declarations : [])];
  const named = inView.find(({ name, owner, local }) => name === last.name && owner === undefined && !local);
  const isType = (isAtHome && last.name === method.owner) || (named && named.kind === "type");
  // A variable is often named as its unexported type, and not every way to bind one is read.
  if (isSmallName(last.name)) return isType ? "either" : false;
  return isType ?? "either";
}
