import { lineSpan, type Span } from "../../../policies/index.js";
import type { Seen } from "../../conversation/index.js";
import type { Surroundings, SurroundingsOf } from "../surroundings.js";
import type { Claim } from "./claim.js";
import { identifiersIn, namesIn, shared, topicsOf } from "./words.js";

const absence = /\b(missing|lacks?|lacking|without|never|not|no|omits?|forgets?|should|unlike|needs?)\b|n't\b/i;

const mentions = (text: string, names: Iterable<string>): number => shared(names, new Set(identifiersIn(text)));

/** Whether one of the two functions uses the other, or they are one. */
const areLinked = (a: Surroundings, b: Surroundings): boolean =>
  mentions(a.around, b.name ? [b.name] : []) + mentions(b.around, a.name ? [a.name] : []) > 0;

/** True claims often name what is not there: "missing `await`", "`close` is never called". */
function isSaidToBeAbsent(name: string, text: string): boolean {
  const words = text.split(/\s+/);
  return words.some(
    (word, at) => word.includes(name) && absence.test(words.slice(Math.max(0, at - 4), at + 4).join(" ")),
  );
}

/** The claim at the lines that it is about, with only the evidence that bears on it. Undefined if no shown lines fit. */
export async function anchored(claim: Claim, seen: Seen, surroundingsOf: SurroundingsOf): Promise<Claim | undefined> {
  const place = await placeFor(claim, seen, surroundingsOf);
  if (!place) return undefined;
  const here = await surroundingsOf(place);
  const text = `${claim.title} ${claim.why}`;
  const evidence: Span[] = [];
  for (const span of claim.evidence) {
    const there = await surroundingsOf(span);
    const bears =
      areLinked(here, there) ||
      mentions(`${there.lines} ${there.name ?? ""}`, namesIn(text)) ||
      shared(topicsOf(there.lines), topicsOf(`${text} ${here.lines}`));
    if (bears) evidence.push(span);
  }
  return { ...claim, ...place, evidence };
}

async function placeFor(claim: Claim, seen: Seen, surroundingsOf: SurroundingsOf): Promise<Span | undefined> {
  const { path, fromLine, toLine } = claim;
  const stated = { path, fromLine, toLine };
  const text = `${claim.title} ${claim.why}`;
  const here = await surroundingsOf(stated);
  const names = namesIn(text);
  const present = names.filter((name) => !isSaidToBeAbsent(name, text));
  if (!present.length || mentions(here.around, names)) return stated;
  // Prose names code too, without marking it: "the timeout is in seconds".
  const isOnTopic = (code: string) => shared(topicsOf(code), topicsOf(text));
  const fits = isOnTopic(`${here.around} ${path}`) > 0;
  // The title says what a claim is about. Its reason may well name other code, where the fault shows.
  const namesItsSubject = namesIn(claim.title).some((name) => present.includes(name));
  if (isOnTopic(here.lines) > 1 || (fits && !namesItsSubject)) return stated;

  let best: { span: Span; score: number } | undefined;
  for (const file of seen.paths()) {
    for (const line of seen.lines(file)) {
      const span = lineSpan(file, line);
      const there = await surroundingsOf(span);
      const count = mentions(`${there.lines} ${there.name ?? ""}`, present);
      if (!count) continue;
      // A claim on a cause may name only its consumer.
      if (areLinked(here, there)) return stated;
      const score = count + (there.changed ? 0.5 : 0);
      if (score > (best?.score ?? 0)) best = { span, score };
    }
  }
  // Names that are nowhere in view may be a library's, so then the claim's other words decide.
  return best?.span ?? (fits ? stated : undefined);
}
