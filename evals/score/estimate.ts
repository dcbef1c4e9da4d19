import { quantile, seededRandom } from "../../util/index.js";

/** A figure with its 95% interval. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
}

/** One case's share of a ratio: what it adds above the line, and what below. */
export type Share = [part: number, whole: number];

const resamples = 2000;

/** Whole cases are drawn, since comments on one pull request are not independent of each other. */
function bootstrap(count: number, statistic: (picks: number[]) => number): Estimate | undefined {
  const all = [...Array(count).keys()];
  const value = statistic(all);
  if (!Number.isFinite(value)) return undefined;
  const random = seededRandom("bootstrap");
  const resample = () => statistic(all.map(() => Math.floor(random() * count)));
  const values = Array.from({ length: resamples }, resample).filter(Number.isFinite);
  return { value, low: quantile(values, 0.025) ?? value, high: quantile(values, 0.975) ?? value };
}

function ratioOf(shares: Share[], picks: number[]): number {
  let [parts, wholes] = [0, 0];
  for (const pick of picks) {
    parts += (shares[pick] as Share)[0];
    wholes += (shares[pick] as Share)[1];
  }
  return parts / wholes;
}

/** Undefined when nothing stands below the line. */
export const ratio = (shares: Share[]): Estimate | undefined =>
  bootstrap(shares.length, (picks) => ratioOf(shares, picks));

/** The second ratio less the first. Both list the same cases in the same order, and are resampled together. */
export const pairedDifference = (first: Share[], second: Share[]): Estimate | undefined =>
  bootstrap(first.length, (picks) => ratioOf(second, picks) - ratioOf(first, picks));

/** Wilson's interval for independent trials. Unlike a bootstrap, it does not call 0 of 10 certain. */
export function proportion(hits: number, trials: number): Estimate | undefined {
  if (!trials) return undefined;
  const [value, z2] = [hits / trials, 1.96 ** 2];
  const centre = (hits + z2 / 2) / (trials + z2);
  const reach = Math.sqrt(z2 * (hits * (1 - value) + z2 / 4)) / (trials + z2);
  return { value, low: Math.max(0, centre - reach), high: Math.min(1, centre + reach) };
}
