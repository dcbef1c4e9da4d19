import type { Span } from "../../../policies/index.js";
import { withoutSpace } from "../../../util/index.js";
import {
  type Call,
  type Declaration,
  type Occurrence,
  occurrencesBetween,
  type Resolver,
  type SourceFile,
  withReceiver,
  wordsOf,
} from "../../symbols/index.js";
import { misfitAt, passedWords, slotsOf } from "../cross-file/fit.js";
import { calleesOf, canJudge, hasRival, isUncountable } from "../cross-file/wrong-calls.js";
import { Refusal } from "../edits/types.js";
import type { ParsedPatch, Resolvers } from "./names.js";

type Site = Occurrence & { call: Call };

const aboutOrder = /\b(swap\w*|revers\w*|transpos\w*|(wrong|argument|parameter) order|order of)\b/i;

/** Refuses a new or edited call that does not fit a function of the repository. True when there was such a call. */
export async function checkCalls({ before, after, rewrites }: ParsedPatch, resolvers: Resolvers, about: string) {
  let compared = false;
  for (const rewrite of rewrites) {
    const oldSites = await callsIn(before, rewrite, resolvers.before);
    for (const site of await callsIn(after, rewrite.now, resolvers.after)) {
      const namesakes = oldSites.filter(({ name }) => name === site.name);
      if (namesakes.some((old) => String(argumentsOf(old)) === String(argumentsOf(site)))) continue;
      const callees = await countableCallees(site, resolvers);
      const [closest] = callees;
      if (!closest) continue;

      // Where a call may leave arguments out, one that already did is as good as it was.
      const isAsBefore =
        after.facts.ignoresSurplus && namesakes[0]?.call.arguments.length === site.call.arguments.length;
      const fitting = isAsBefore ? callees : callees.filter((callee) => !misfitAt(callee, site));
      if (!fitting.length && (await hasRival(resolvers.after, site, callees))) continue;
      if (!fitting.length) throw new Refusal(`its call does not fit \`${closest.definition.signature}\``);
      const isSwapped = async (callee: Declaration) =>
        contradictsNames(site, callee) || (await movesArgument(site, namesakes[0], callee, resolvers));
      if (!aboutOrder.test(about) && (await Promise.all(fitting.map(isSwapped))).every(Boolean))
        throw new Refusal(`its arguments are not in the order of \`${fitting[0]?.definition.signature}\``);
      compared = true;
    }
  }
  return compared;
}

/** The calls whose arguments touch these lines. */
function callsIn(file: SourceFile, { fromLine, toLine }: Span, resolver: Resolver): Promise<Site[]> {
  const [start, stop] = [file.rangeOfLine(fromLine).start, file.rangeOfLine(toLine).end];
  const from = file.rangeOfLine(Math.max(fromLine - 20, 1)).start;
  const sites = occurrencesBetween(file, { start: from, end: stop }).filter(
    (site): site is Site => (site.call?.end ?? 0) > start,
  );
  return Promise.all(sites.map((site) => withReceiver(resolver, site)));
}

/** Empty unless all that the call can mean is in view, and what it passes and what they take can be counted. */
async function countableCallees(site: Site, { after }: Resolvers): Promise<Declaration[]> {
  if (isUncountable(site, site.call)) return [];
  const { types, callees } = await calleesOf(after, site);
  if (!callees.every((one) => one.parameters)) return [];
  return (await canJudge(after, { types, callees }, site, site.call)) ? callees : [];
}

const argumentsOf = ({ file, call }: Site) =>
  call.arguments.map(({ start, end }) => withoutSpace(file.text.slice(start, end)));

const slotNames = (callee: Declaration, site: Site) => slotsOf(callee, site).map(({ name }) => name);

/** An argument is named like another parameter, whose own argument is not: `price(currency, cents)`. */
function contradictsNames(site: Site, callee: Declaration): boolean {
  const slots = slotNames(callee, site);
  const passed = passedWords(site).map((words) => `${words} `);
  const isNamedLike = (index: number, slot = "") =>
    slot.length > 2 && passed[index]?.includes(` ${wordsOf(slot).join(" ")} `);
  return passed.some(
    (_, index) =>
      index < slots.length &&
      !isNamedLike(index, slots[index]) &&
      slots.some((slot, other) => other < passed.length && isNamedLike(index, slot) && !isNamedLike(other, slot)),
  );
}

/** An argument that the call already had goes to another parameter than the one it was written for. */
async function movesArgument(site: Site, old: Site | undefined, callee: Declaration, { before }: Resolvers) {
  const base = await before.workspace.symbols.file(callee.file.path, "base");
  const forms = [base?.declarations.find(({ qualifiedName }) => qualifiedName === callee.qualifiedName), callee];
  const writtenFor = old && forms.find((form) => form?.parameters && !misfitAt(form, old));
  if (!old || !writtenFor) return false;
  const [meant, slots, passed] = [slotNames(writtenFor, old), slotNames(callee, site), argumentsOf(site)];
  return argumentsOf(old).some((text, index) => {
    const [from, to] = [meant[index] ?? "", passed.indexOf(text)];
    const isPlaced = to >= 0 && !site.call.arguments[to]?.name && passed[index] !== text;
    return isPlaced && slots.includes(from) && passed[slots.indexOf(from)] !== text;
  });
}
