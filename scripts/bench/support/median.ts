/** The median time of `work`, in milliseconds. */
export async function medianMs(times: number, work: (round: number) => Promise<unknown>): Promise<number> {
  const taken: number[] = [];
  for (let round = 0; round < times; round++) {
    const started = performance.now();
    await work(round);
    taken.push(performance.now() - started);
  }
  return Math.round(taken.sort((a, b) => a - b)[Math.floor(times / 2)] ?? 0);
}
