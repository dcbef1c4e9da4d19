/** Gathers what is asked for until `ready` ends, and answers it all with one run. */
export function batched<Item, Result>(ready: () => Promise<unknown>, run: (items: Item[]) => Promise<Result>) {
  let batch: { items: Item[]; result: Promise<Result> } | undefined;
  return (item: Item): Promise<Result> => {
    if (!batch) {
      const items: Item[] = [];
      const result = ready().then(() => {
        batch = undefined;
        return run(items);
      });
      batch = { items, result };
    }
    batch.items.push(item);
    return batch.result;
  };
}
