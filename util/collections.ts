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

export function tally<Item>(items: Iterable<Item>): Map<Item, number> {
  const counts = new Map<Item, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

export const unique = <Item>(items: Iterable<Item>): Item[] => [...new Set(items)];

/** The first item for each key. */
export const uniqueBy = <Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[] =>
  [...groupBy(items, keyOf).values()].map(([first]) => first);

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** The items before the first that no longer fits. */
export function leadingWithin<Item>(items: Item[], room: number, sizeOf: (item: Item) => number): Item[] {
  let left = room;
  return items.filter((item) => {
    left -= sizeOf(item);
    return left >= 0;
  });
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
