import { tally } from "../../../util/index.js";
import { looksRandom } from "./values.js";

interface Run {
  start: number;
  end: number;
  text: string;
}

const keyEdge = /-----(BEGIN|END) (?:[A-Z0-9]{1,12} )?PRIVATE KEY(?: BLOCK)?-----/g;
const maxKeyLength = 16_000;
const minRowLength = 40;
/** Room between two rows for quotes, indentation and a call such as `key.append(`. */
const maxGap = 80;

/** The runs of base64 in each private key, without the quotes and line breaks around them. */
export function privateKeyRows(text: string): Run[][] {
  if (!text.includes("PRIVATE KEY")) return [];
  const edges = [...text.matchAll(keyEdge)];
  return edges.flatMap((edge, at) => {
    const [before, after] = [edges[at - 1], edges[at + 1]];
    if (edge[1] === "END" && before?.[1] === "BEGIN") return [];
    // A diff can show one end of a key without the other.
    const from =
      edge[1] === "BEGIN" ? edge.index + edge[0].length : Math.max(before?.index ?? 0, edge.index - maxKeyLength);
    const to = edge[1] === "BEGIN" ? Math.min(after?.index ?? text.length, from + maxKeyLength) : edge.index;
    const closesAt = edge[1] === "END" || after?.[1] === "END" ? to : Number.POSITIVE_INFINITY;
    // One random row condemns those that go with it, since any single row may read like a name by chance.
    return blocks(runsIn(text, from, to), closesAt).filter((rows) => rows.some(isRandomRow));
  });
}

const isRandomRow = ({ text }: Run): boolean => new Set(text).size >= 20 && looksRandom(text);

// JSON writers escape `/`, `+` and `=`. A leading `+` is left out, since it may be a diff's.
const runOrBreak = /\\[nr]|&#\w+;|((?:[A-Za-z0-9/]|\\{1,3}(?:\/|u002))(?:[\w+/=]|\\{1,3}(?:\/|u00[23]))*)/g;

function runsIn(text: string, from: number, to: number): Run[] {
  return [...text.slice(from, to).matchAll(runOrBreak)].flatMap(({ 1: run, index }) =>
    run ? { start: from + index, end: from + index + run.length, text: run } : [],
  );
}

/** Groups long runs that follow each other, with the short row that ends them. */
function blocks(runs: Run[], closesAt: number): Run[][] {
  const counts = tally(runs.map(({ text }) => text));
  const found: Run[][] = [];
  let rowEnd = Number.NEGATIVE_INFINITY;
  // The code between rows repeats, and a last row does not.
  const candidates = runs.filter(({ text }) => text.length >= minRowLength || counts.get(text) === 1);
  for (const [at, run] of candidates.entries()) {
    const follows = run.start - rowEnd < maxGap;
    if (run.text.length >= minRowLength) {
      if (!follows) found.push([]);
      found.at(-1)?.push(run);
      rowEnd = run.end;
    } else if (follows) {
      // With no end in sight, a short run must look like a last row: next in line and no plain word, or random.
      const isNext = candidates[at - 1]?.end === rowEnd && !/^(?:[A-Z]?[a-z_]+|\d+)$/.test(run.text);
      if (closesAt - run.end < maxGap || isNext || looksRandom(run.text)) found.at(-1)?.push(run);
    }
  }
  return found;
}
