import { basename, extname } from "node:path";
import type { Snapshot } from "../../mcp-servers/repo/index.js";
import { holdsLine, lineNumbers, type Span } from "../../policies/index.js";
import { onlyEndingIn } from "../../util/index.js";
import type { Seen } from "../conversation/index.js";
import { placeOf } from "../report/index.js";
import { isFileName } from "../review/claims/words.js";
import { quoteFrom } from "../review/quotes.js";

const mostQuotes = 6;
const lines = String.raw`(\d{1,7})(?:[-–](\d{1,7}))?`;
const afterFile = new RegExp(String.raw`(?:\x60?:L?|#L|\x60?,? \(?lines? )${lines}`, "g");
const inWords = new RegExp(String.raw`\blines? ${lines}(?: (?:of|in) \x60?([^\s\x60,;:)]*[^\s\x60,;:).]))?`, "gi");

/** Quotes the places that an answer cites. Warnings name those that the model was never shown, and those past the limit. */
export async function checkCitations(answer: string, seen: Seen, head: Snapshot) {
  const known = seen.paths();
  const labels = known.flatMap((path) => seen.labels(path)).sort((a, b) => b.length - a.length);
  // Tells `ghost.py:3` and `Makefile:3` from `localhost:8080`.
  const endingOf = (path: string) => extname(path) || basename(path);
  const endings = new Set((await head.list()).map(endingOf));
  const fileAtEnd = (text: string) => {
    const word = /[^\s`'"*([]*$/.exec(text)?.[0].replace(/^\.\//, "") ?? "";
    const label = labels.find((each) => each.length >= word.length && text.endsWith(each) && each.endsWith(word));
    if (label && !/[\w/.-]$/.test(text.slice(0, -label.length).replace(/\.\/$/, ""))) return seen.path(label);
    return onlyEndingIn(known, word) ?? (endings.has(endingOf(word)) || isFileName(word) ? word : undefined);
  };

  const cited = new Map<string, Span>();
  const unseen = new Set<string>();
  const cite = (path: string | undefined, from = "", to = from) => {
    const [fromLine, toLine] = [Math.min(+from, +to), Math.max(+from, +to)];
    const place = path ? placeOf({ path, fromLine, toLine }) : `line ${lineNumbers({ fromLine, toLine })}`;
    // As in a review, both ends must have been shown: tools leave out blank lines and comments between them.
    const wasShown = (file: string) => [fromLine, toLine].every((line) => seen.lines(file).includes(line));
    if (!(path ? [path] : known).some(wasShown)) unseen.add(place);
    else if (path) cited.set(place, { path, fromLine, toLine });
  };
  const rest = answer.replace(afterFile, (whole, from, to, at) => {
    const path = fileAtEnd(answer.slice(Math.max(0, at - 300), at));
    if (path) cite(path, from, to);
    return path ? "" : whole;
  });
  for (const [, from, to, file] of rest.matchAll(inWords)) cite(file && fileAtEnd(file), from, to);

  const spans = [...cited.values()];
  const holds = (a: Span, b: Span) =>
    a !== b && a.path === b.path && holdsLine(a, b.fromLine) && holdsLine(a, b.toLine);
  const widest = spans.filter((span) => !spans.some((other) => holds(other, span)));

  const quotes = await Promise.all(widest.slice(0, mostQuotes).map((span) => quoteFrom(head, span)));
  const unquoted = widest.slice(mostQuotes).map(placeOf);
  const warnings = [
    ...(unseen.size ? [`The model cites lines that it was never shown: ${[...unseen].join(", ")}.`] : []),
    ...(unquoted.length ? [`Shown to the model, but not quoted here: ${unquoted.join(", ")}.`] : []),
  ];
  return { quotes, warnings };
}
