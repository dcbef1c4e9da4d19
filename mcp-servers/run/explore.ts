import type { Span } from "../../policies/index.js";
import { confirmed } from "./confirm.js";
import { telling } from "./contrast.js";
import { Inputs } from "./inputs.js";
import { causeIn } from "./not-run.js";
import { type Attempt, type Bench, isUnfinished, Pair } from "./pair.js";
import { search } from "./search.js";
import type { Target } from "./targets.js";
import type { Difference, Input } from "./types.js";

export interface Explored {
  reached: boolean;
  difference?: Difference;
  /** Set if the difference is a crash or hang on this call, which the project really makes. */
  breaks?: Span;
  /** Why nothing ran. */
  failure?: string;
  /** Why the search may have missed a difference. */
  cutShort?: string;
}

/** Why a function's run is not whole. */
export const shortfallOf = ({ failure, cutShort }: Explored): string | undefined =>
  failure ? causeIn(failure) : cutShort;

export const timeIsUp = "the time for runs was used up";
const batches = { changed: 20, caller: 6, suggested: 2 };
/** Looks for an input on which the two sides differ, with real imports and then with stand-ins for them. */
export async function explore(target: Target, given: Input[], bench: Bench): Promise<Explored> {
  const inputs = new Inputs(target, given);
  const isSuggested = given.some(({ origin }) => origin === "model");
  const effort = batches[isSuggested ? "suggested" : target.callees.length ? "caller" : "changed"];
  const explored: Explored = { reached: false };
  const reaching: Attempt[] = [];
  let [endedEarly, gaveUp] = [false, false];
  for (const isolated of [false, true]) {
    const pair = new Pair(target, bench, isolated);
    try {
      const completed = given.map((input) => inputs.complete(input));
      const attempts = await search(pair, inputs, completed, effort);
      reaching.push(...attempts.filter(({ reached }) => reached));
      endedEarly ||= attempts.some(({ base, head }) => base.early || head.early);
      gaveUp ||= pair.gaveUp;
      explored.reached = reaching.length > 0;
      explored.failure = isolated && !explored.failure ? undefined : pair.failure;
      const found = await confirmed(attempts, pair, inputs.boundaries);
      if (found && found.difference.weight > (explored.difference?.weight ?? 0)) Object.assign(explored, found);
      // Where all that the function uses is real, stand-ins could only show less.
      const isReal = attempts.some(
        ({ reached, base }) => reached && base.ended === "returned" && !(base.standIns && pair.standIns),
      );
      const wantsStandIns = isSuggested && given.some(({ answers }) => Object.keys(answers).length);
      if ((explored.difference?.weight ?? 0) >= telling || (isReal && !(wantsStandIns && pair.standIns))) break;
    } finally {
      await pair.close();
    }
  }
  if (!explored.difference) {
    if (!bench.hasTime()) return { ...explored, cutShort: timeIsUp };
    const hasEnded = (attempt: Attempt) => !isUnfinished(attempt) && attempt.base.ended !== "invalid";
    if (reaching.some(isUnfinished) && !reaching.some(hasEnded)) return { ...explored, cutShort: "no call finished" };
    if (gaveUp) return { ...explored, cutShort: "its calls kept ending the process" };
  }
  // Even beside a difference: a call that was ended early may have had a worse one to show.
  return endedEarly ? { ...explored, cutShort: "calls that waited were ended early" } : explored;
}
