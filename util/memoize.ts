/** A `Map`, a `WeakMap` or an `LRUCache`. */
interface Cache<Key, Value> {
  has(key: Key): boolean;
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

export function getOrCompute<Key, Value>(
  store: Cache<Key, NoInfer<Value>>,
  key: Key,
  compute: (key: Key) => Value,
): Value {
  if (store.has(key)) return store.get(key) as Value;
  const value = compute(key);
  store.set(key, value);
  return value;
}

/** Keeps each answer, so that work is done once however many ask for it. */
export const memoize =
  <Value, Key = string>(compute: (key: Key) => Value, store: Cache<Key, NoInfer<Value>> = new Map()) =>
  (key: Key): Value =>
    getOrCompute(store, key, compute);

/** Computes when first asked, and keeps the answer. After a failure the next caller tries again. */
export function once<Value>(compute: () => Value): () => Value {
  let kept: { value: Value } | undefined;
  return () => {
    if (!kept) {
      kept = { value: compute() };
      if (kept.value instanceof Promise) kept.value.catch(() => (kept = undefined));
    }
    return kept.value;
  };
}
