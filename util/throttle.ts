/** Passes a call on, and then drops the next ones for so long. */
export function atMostEvery<Value>(ms: number, tell: (value: Value) => void): (value: Value) => void {
  let quietUntil = 0;
  return (value) => {
    if (Date.now() < quietUntil) return;
    quietUntil = Date.now() + ms;
    tell(value);
  };
}
