import { leadingWithin, unique } from "../../util/index.js";
import type { Change } from "../repo/index.js";
import type { Declaration } from "../symbols/index.js";
import { callText, parametersOf } from "./calls.js";
import { telling } from "./contrast.js";
import type { Explored } from "./explore.js";
import { helperCall } from "./helpers.js";
import { namedBy } from "./hints.js";
import { excerpt, rowsOf } from "./marked.js";
import { isInside, isRemoved, pathOf, type Target } from "./targets.js";
import type { OpenFunction } from "./types.js";

/** Characters for each function and for its helpers. A small model reads slowly. */
const lengths = { short: { own: 2200, helpers: 800 }, long: { own: 9000, helpers: 3000 } };

/** The functions that are worth a question to a model. */
export function openFunctions(results: Map<Target, Explored>, change: Change): OpenFunction[] {
  const open = [...results].filter(([, { difference, failure }]) => !failure && (difference?.weight ?? 0) < telling);
  /** One caller is enough for a change. A lifted function has none that a run could go through. */
  const unasked = new Set(
    [...results].flatMap(([target, { difference }]) =>
      difference?.shows === "outcome" && !target.head.lifted ? target : [],
    ),
  );
  return open.flatMap(([target, { reached }]) => {
    const { head, callees, calling } = target;
    const outer = open.find(([other]) => isInside(target, other));
    const isRepeat = callees.length ? !callees.filter((callee) => unasked.delete(callee)).length : outer?.[1].reached;
    if (isRepeat || (isRemoved(target) && !reached)) return [];
    const args = Object.fromEntries(parametersOf(head).map(({ name }) => [name, name]));
    const receiver = head.owner && helperCall("bare", head.owner.qualifiedName);
    const shown = [...callees, outer?.[0] ?? target];
    return {
      path: pathOf(head),
      symbol: head.symbol,
      reached,
      changed: !callees.length,
      lifted: !!head.lifted,
      code: { short: codeOf(shown, change, lengths.short), long: codeOf(shown, change, lengths.long) },
      sample: callText({ args, receiver, answers: {} }, head, head, calling),
    };
  });
}

/** Some functions, after the definitions that they use. Of those, the changed come first and then the short. */
function codeOf(targets: Target[], change: Change, most: { own: number; helpers: number }): string {
  const { calling } = targets[0] as Target;
  const own = targets.map(({ head }) => head.declaration);
  const textOf = (declaration: Declaration, line: number, maxLength: number) => {
    const { owner, file } = declaration;
    const place = owner ? `class ${owner}` : file !== own.at(-1)?.file && file.path;
    const text = excerpt(rowsOf(declaration, change, calling), line, maxLength);
    return place ? `${calling.comment} In ${place}\n${text}` : text;
  };
  const used = own.flatMap((user) =>
    namedBy(user).filter(
      (one, _, all) =>
        one.file.side === "head" &&
        !own.includes(one) &&
        (one.owner === user.owner || !all.some(({ name, owner }) => name === one.name && owner === user.owner)),
    ),
  );
  const isChanged = (text: string) => Number(/^[-+]/m.test(text));
  const helpers = unique(used)
    .map((one) => textOf(one, one.line, most.helpers - 100))
    .sort((a, b) => isChanged(b) - isChanged(a) || a.length - b.length);
  return [
    ...leadingWithin(helpers, most.helpers, (text) => text.length),
    ...targets.map(({ head, at }) => textOf(head.declaration, at.fromLine, most.own)),
  ].join("\n\n");
}
