import type { Span } from "../../policies/index.js";
import { confirmed } from "./confirm.js";
import { telling } from "./contrast.js";
import { Inputs } from "./inputs.js";
import { type Bench, Pair } from "./pair.js";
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
  /** The time ended a search that had shown nothing. */
  cutShort?: boolean;
}

const batches = { changed: 20, caller: 6, suggested: 2 };
/** Looks for an input on which the two sides differ, with real imports and then with stand-ins for them. */
export async function explore(target: Target, given: Input[], bench: Bench): Promise<Explored> {
  const inputs = new Inputs(target, given);
  const isSuggested = given.some(({ origin }) => origin === "model");
  const effort = batches[isSuggested ? "suggested" : target.callees.length ? "caller" : "changed"];
  const explored: Explored = { reached: false };
  for (const isolated of [false, true]) {
    const pair = new Pair(target, bench, isolated);
    try {
      const completed = given.map((input) => inputs.complete(input));
      const attempts = await search(pair, inputs, completed, effort);
      explored.reached ||= attempts.some(({ reached }) => reached);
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
  return { ...explored, cutShort: !explored.difference && !bench.hasTime() };
}
