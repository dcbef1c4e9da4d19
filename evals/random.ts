import { seededRandom } from "../util/index.js";

export function shuffled<T>(items: readonly T[], seed: unknown): T[] {
  const random = seededRandom(seed);
  return items
    .map((item) => ({ item, rank: random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}
