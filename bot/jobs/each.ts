/** Works on one item after another until `stopping` fires. A failure is thrown last, so that it holds up no other. */
export async function eachInTurn<Item>(
  items: Item[],
  stopping: AbortSignal,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const failures: unknown[] = [];
  for (const item of items) {
    if (stopping.aborted) return;
    await work(item).catch((error) => failures.push(error));
  }
  if (failures.length) throw failures[0];
}
