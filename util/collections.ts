/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** All items are worked on at once, so that their searches share one run of git. */
export const flatMapAsync = async <Item, Result>(
  items: Item[],
  each: (item: Item) => Promise<Result[]> | Result[],
): Promise<Result[]> => (await Promise.all(items.map(each))).flat();

/** Like `flatMapAsync`, it asks about all items at once. */
export async function filterAsync<Item>(items: Item[], test: (item: Item) => Promise<unknown>): Promise<Item[]> {
  const passed = await Promise.all(items.map((item) => test(item)));
  return items.filter((_, index) => passed[index]);
}

export const someAsync = async <Item>(items: Item[], test: (item: Item) => Promise<unknown>): Promise<boolean> =>
  (await filterAsync(items, test)).length > 0;

/** Parts a list into runs of neighbours. */
export function runsOf<Item>(items: Item[], joins: (run: [Item, ...Item[]], next: Item) => boolean) {
  const runs: [Item, ...Item[]][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && joins(run, item)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}

export function tally<Item>(items: Iterable<Item>): Map<Item, number> {
  const counts = new Map<Item, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

export const unique = <Item>(items: Iterable<Item>): Item[] => [...new Set(items)];

/** The first item for each key. */
export const uniqueBy = <Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[] =>
  [...groupBy(items, keyOf).values()].map(([first]) => first);

/** The whole numbers from one to another, both included. */
export const range = (from: number, to: number): number[] =>
  Array.from({ length: Math.max(0, to - from + 1) }, (_, index) => from + index);

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** The items before the first that no longer fits. */
export function leadingWithin<Item>(items: Item[], room: number, sizeOf: (item: Item) => number): Item[] {
  let left = room;
  return items.filter((item) => {
    left -= sizeOf(item);
    return left >= 0;
  });
}

/** How many items pass, in a list where those all come first. It halves the list, and so asks about few. */
export function countLeading<Item>(items: Item[], passes: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** By default, enough files at a time to keep git busy, and few enough to bound memory. */
export function* inBatches<Item>(items: Item[], size = 64): Generator<Item[]> {
  for (let at = 0; at < items.length; at += size) yield items.slice(at, at + size);
}

/** Works on one batch at a time. */
export async function mapInBatches<Item, Result>(items: Item[], each: (item: Item) => Promise<Result>) {
  const results: Result[] = [];
  for (const batch of inBatches(items)) results.push(...(await Promise.all(batch.map((item) => each(item)))));
  return results;
}

export const mapValues = <From, To>(
  object: Record<string, From>,
  map: (value: From, key: string) => To,
): Record<string, To> => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]));

/** How many lines or characters two versions share at their start, and of the rest, at their end. */
export function sharedEnds<Items extends string | unknown[]>(before: Items, after: Items) {
  const most = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < most && before[start] === after[start]) start++;
  while (start + end < most && before.at(-1 - end) === after.at(-1 - end)) end++;
  return { start, end };
}

/** The entries that pass. */
export const pickBy = <Value>(
  object: Record<string, Value>,
  passes: (value: Value, key: string) => unknown,
): Record<string, Value> => Object.fromEntries(Object.entries(object).filter(([key, value]) => passes(value, key)));

/** By code unit, which is the same order on every machine. */
export const sortedBy = <Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Item[] =>
  [...items].sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));

/** The least value that this share of the values does not exceed. */
export const quantile = (values: number[], share: number): number | undefined =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];

export const median = (values: number[]): number | undefined => quantile(values, 0.5);

/**
 * What is left of head's matches once each of base's has accounted for one that is alike. The likenesses are tried in
 * turn, so that code which only moved is paired before code that was edited in place.
 */
export function unpaired<Match>(head: Match[], base: Match[], ...likenesses: ((match: Match) => string)[]): Match[] {
  const left = new Set(base);
  return likenesses.reduce((matches, keyOf) => {
    const byKey = groupBy(left, keyOf);
    return matches.filter((match) => {
      const old = byKey.get(keyOf(match))?.pop();
      return !(old && left.delete(old));
    });
  }, head);
}

/** The same, with untouched matches paired first, so that of two identical lines the one that was written is left. */
export function newMatches<Match>(
  head: Match[],
  base: Match[],
  isTouched: (match: Match) => boolean,
  ...likenesses: ((match: Match) => string)[]
): Match[] {
  const untouchedFirst = head.toSorted((a, b) => Number(isTouched(a)) - Number(isTouched(b)));
  return unpaired(untouchedFirst, base, ...likenesses);
}
