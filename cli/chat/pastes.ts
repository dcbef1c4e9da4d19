const [start, end] = ["\x1b[200~", "\x1b[201~"];
/** Without paste marks, input that comes faster than this is taken as one paste. */
const quietMs = 60;

export type Keys = { typed: string } | { pasted: string };

/** Sorts a terminal's input into keys and pastes, however it is split into chunks. */
export function pasteReader(emit: (keys: Keys) => void): (chunk: string) => void {
  let held = "";
  let isMarked = false;
  let timer: NodeJS.Timeout | undefined;
  const hasLines = () => /[\r\n][^\r\n]/.test(held);
  const flush = () => {
    if (held) emit(isMarked || hasLines() ? { pasted: held.replace(/\r\n?/g, "\n") } : { typed: held });
    held = "";
  };

  return function read(chunk: string): void {
    clearTimeout(timer);
    const mark = isMarked ? end : start;
    const tail = held.slice(-mark.length);
    const at = (tail + chunk).indexOf(mark);
    if (at >= 0) {
      const cut = held.length - tail.length + at;
      const all = held + chunk;
      held = all.slice(0, cut);
      flush();
      isMarked = !isMarked;
      read(all.slice(cut + mark.length));
      return;
    }
    held += chunk;
    if (isMarked) return;
    const mayGoOn = held.length > 1 && /[\r\n]/.test(held);
    const mayBeMark = held.includes("\x1b") && start.startsWith(held.slice(held.lastIndexOf("\x1b")));
    if (mayGoOn || mayBeMark) timer = setTimeout(flush, quietMs);
    else flush();
  };
}
