import { pickBy, uniqueBy } from "../../util/index.js";
import { sides } from "../repo/index.js";
import type { Side } from "../symbols/index.js";
import { callText } from "./calls.js";
import type { Contrast } from "./contrast.js";
import { type Attempt, hasReached, isUnfinished, Pair, usedBy, waysOf } from "./pair.js";
import { scriptText } from "./script.js";
import { smallerThan } from "./smaller.js";
import { proofVariant } from "./stage.js";
import { pathOf, runsBehind, type Target } from "./targets.js";
import type { Difference, Input } from "./types.js";

const maxReplays = 3;
const maxSimplifications = 60;

const isBreak = ({ input, base, head, isolated }: Attempt) =>
  input.origin === "caller" &&
  base.ended === "returned" &&
  /raised|hung/.test(head.ended) &&
  !isolated &&
  !base.standIns &&
  !head.standIns;

/** The best difference that a fresh process, at another time and with other chance, shows again. */
export async function confirmed(attempts: Attempt[], pair: Pair, boundaries: string[]) {
  const { target, bench, isolated } = pair;
  const merit = (attempt: Attempt) => {
    const { input, contrast } = attempt;
    const text = pair.script(input, "head").code;
    const isBoundary = Object.values(input.args).some((value) => boundaries.includes(value));
    const realism = input.origin === "model" ? 12 : attempt.base.standIns ? 0 : input.origin ? 12 : isBoundary ? 9 : 6;
    const oddness =
      Object.values(target.calling.odd)
        .flat()
        .filter((value) => text.includes(value)).length * 6;
    const size = text.length / 15 + usedBy(attempt).length / 2 + Number(/-\d|\d\.\d|""/.test(text));
    return (isBreak(attempt) ? 1000 : 0) + (contrast?.weight ?? 0) + realism - oddness - Math.min(size, 20);
  };
  const ranked = attempts.filter(({ contrast }) => contrast).map((attempt) => ({ attempt, merit: merit(attempt) }));
  const bestFirst = ranked.sort((a, b) => b.merit - a.merit).map(({ attempt }) => attempt);
  const distinct = uniqueBy(bestFirst, ({ contrast, head }) => `${contrast?.weight} ${head.ended} ${head.lines}`);
  for (const candidate of distinct.slice(0, maxReplays)) {
    const attempt = await simplified(candidate, pair);
    const fresh = new Pair(target, bench, isolated, proofVariant);
    const [again] = await fresh.run([attempt.input]).finally(() => fresh.close());
    if (!again?.contrast || JSON.stringify(again.contrast) !== JSON.stringify(attempt.contrast)) continue;
    return {
      difference: differenceOf(again, again.contrast, pair),
      breaks: isBreak(again) ? again.input.site : undefined,
    };
  }
  return undefined;
}

/** Drops what the difference does not need, and names the answers that are left by the whole way to them. */
async function simplified(first: Attempt, pair: Pair): Promise<Attempt> {
  let best = first;
  const takes = async (input: Input) => {
    const [attempt] = await pair.run([input]);
    const isAsGood = attempt?.contrast?.weight === first.contrast?.weight && attempt?.head.ended === first.head.ended;
    if (attempt && isAsGood) best = attempt;
    return isAsGood;
  };
  const tryWith = (answers: Input["answers"]) => takes({ ...best.input, answers });
  await tryWith(pickBy(first.input.answers, (_, name) => usedBy(first).includes(name)));
  const most = isUnfinished(first) ? 0 : maxSimplifications;
  for (let [tries, next] = [0, 0]; tries < most; tries++) {
    const smaller = smallerThan(best.input, pair.target)[next];
    if (!smaller) break;
    if (!(await takes(smaller))) next++;
  }
  const ways = Object.entries(waysOf(best));
  const named = ways.map(([way, name]) => [/^[\w$.()]{1,50}$/.test(way) ? way : name, best.input.answers[name]]);
  await tryWith(Object.fromEntries(named));
  return best;
}

function differenceOf(attempt: Attempt, contrast: Contrast, pair: Pair): Difference {
  const { input } = attempt;
  const { head, callees, calling } = pair.target;
  const ran = (callee: Target, side: Side) =>
    hasReached(attempt[side].lines, callee[side].declaration.file.spanOf(callee[side].declaration));
  // Of several changed callees, one that only one side got to is no cause.
  const { at } = callees.find((callee) => ran(callee, "base") && ran(callee, "head")) ?? pair.target;
  const [was, is] = sides.map((side) => callText(input, pair.target[side], head, calling));
  const script = pair.script(input, "head");
  const given = Object.entries(input.answers).map(([name, value]) => `${name} = ${value}`);
  const code = script.code.replace(/;?\n\s*/g, "; ");
  return {
    path: pathOf(head),
    symbol: head.symbol,
    call: given.length ? `${code} with ${given.join(", ")}` : code,
    ...contrast,
    before: was === is ? contrast.before : `(then ${was}) ${contrast.before}`,
    at,
    proof: {
      script: scriptText(script, calling.comment),
      before: contrast.before,
      after: contrast.after,
      runs: runsBehind(pair.target),
    },
  };
}
