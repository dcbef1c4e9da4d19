import type { Span } from "../../policies/index.js";
import { telling } from "./contrast.js";
import type { Inputs } from "./inputs.js";
import { type Attempt, isUnfinished, linesIn, type Pair, usedBy } from "./pair.js";
import type { Input } from "./types.js";

const batchSize = 25;
const maxHangs = 30;

/** How many lines short of a place a run turned away. */
const distance = (places: string[], { path, fromLine }: Span) =>
  Math.min(...linesIn(places, path).map((line) => (line <= fromLine ? fromLine - line : Infinity)));

/** Tries the given inputs, then new ones, then variations of those that came nearest. `effort` counts batches. */
export async function search(pair: Pair, inputs: Inputs, given: Input[], effort: number): Promise<Attempt[]> {
  const attempts: Attempt[] = [];
  /** The first attempt that took each way through the code. */
  const ways = new Map<string, Attempt>();
  const tried = new Set<string>();
  let [batch, hangs, left] = [given, 0, effort];
  for (let round = 0; left-- >= 0 && hangs < maxHangs && pair.bench.hasTime() && !pair.failure; round++) {
    const fresh = batch.filter((input) => !tried.has(JSON.stringify(input)) && tried.add(JSON.stringify(input)));
    for (const attempt of await pair.run(fresh)) {
      const { base, head, contrast } = attempt;
      attempts.push(attempt);
      if (isUnfinished(attempt)) hangs++;
      const way = [base.ended, base.value.slice(0, 2), base.lines, head.lines].join();
      if (base.lines.length && !ways.has(way)) ways.set(way, attempt);
      // One more round may bring a simpler input.
      if (contrast && contrast.weight >= telling) left = Math.min(left, round < 2 ? 2 : 0);
    }
    if (round === 4 && !ways.size) break;
    const promise = ({ contrast, reached, base, head }: Attempt) =>
      (contrast ? 400 : 0) +
      (reached ? 200 : 0) +
      (base.ended === "returned" ? 20 : 0) +
      Math.min(base.lines.length, 99) / 4 -
      (reached ? 0 : Math.min(distance(head.lines, pair.target.at), 100));
    const best = [...ways.values()].sort((a, b) => promise(b) - promise(a)).slice(0, 8);
    batch = Array.from({ length: batchSize }, (_, index) => {
      const parent =
        (round > 1 || given[0]?.origin === "model") && index % 3
          ? best[(round * batchSize + index) % best.length]
          : undefined;
      return parent ? inputs.varied(parent.input, usedBy(parent), parent.base.value === "<function>") : inputs.fresh();
    });
  }
  return attempts;
}
