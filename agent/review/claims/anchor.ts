import { stringLiteral } from "../../../mcp-servers/symbols/index.js";
import { lineSpan, overlaps, type Span } from "../../../policies/index.js";
import type { Seen } from "../../conversation/index.js";
import type { Surroundings, SurroundingsOf } from "../surroundings.js";
import type { Claim } from "./claim.js";
import { isGivenAsPlace, isSaidToBeAbsent, speaksOfRemoval } from "./name-roles.js";
import { identifiersIn, namesIn, shared, textOf, topicsOf } from "./words.js";

const mentions = (text: string, names: Iterable<string>): number => shared(names, new Set(identifiersIn(text)));

const withName = ({ lines, name = "" }: Surroundings): string => `${lines} ${name}`;

/** Whether one of the two functions uses the other, or they are one. */
const areLinked = (a: Surroundings, b: Surroundings): boolean =>
  mentions(a.around, b.name ? [b.name] : []) + mentions(b.around, a.name ? [a.name] : []) > 0;

/** The claim at the lines that it is about, with only the evidence that bears on it. Undefined if no shown lines fit. */
export async function anchored(claim: Claim, seen: Seen, surroundingsOf: SurroundingsOf): Promise<Claim | undefined> {
  const place = await placeFor(claim, seen, surroundingsOf);
  if (!place) return undefined;
  const here = await surroundingsOf(place);
  const text = textOf(claim);
  const evidence: Span[] = [];
  for (const span of claim.evidence) {
    const there = await surroundingsOf(span);
    const bears =
      areLinked(here, there) ||
      mentions(withName(there), namesIn(text)) ||
      shared(topicsOf(there.lines), topicsOf(`${text} ${here.lines}`));
    if (bears) evidence.push(span);
  }
  return { ...claim, ...place, evidence };
}

async function placeFor(claim: Claim, seen: Seen, surroundingsOf: SurroundingsOf): Promise<Span | undefined> {
  const { path, fromLine, toLine } = claim;
  const stated = { path, fromLine, toLine };
  const text = textOf(claim);
  const names = namesIn(text);
  const present = names.filter((name) => !isSaidToBeAbsent(name, text));
  if (!present.length) return stated;

  const here = await surroundingsOf(stated);
  // Prose names code too, without marking it: "the timeout is in seconds".
  const topics = topicsOf(text);
  const onTopic = (code: string) => shared(topicsOf(code), topics);
  // A changed line of a function can be the cause without holding one word of the claim. A mere neighbour cannot.
  const canBeMeant = mentions(withName(here), names) || onTopic(here.lines) || (here.symbol && here.changed);
  const isNamedHere = mentions(here.around, names) > 0;
  if (here.symbol && isNamedHere && canBeMeant) return stated;

  const shown = await Promise.all(
    seen
      .paths()
      .flatMap((file) => seen.lines(file).map((line) => lineSpan(file, line)))
      .map(async (span) => ({ span, ...(await surroundingsOf(span)) })),
  );
  const named = shown.filter((there) => mentions(withName(there), present));
  const namesOn = (there: Surroundings) =>
    mentions(withName(speaksOfRemoval(text) ? there : { ...there, lines: there.kept }), present);
  // Names decide, and removed ones only for a claim on a removal.
  // The stated file, a changed line and the claim's other words only settle a tie.
  const best = (lines: typeof shown) =>
    lines.toSorted(
      (a, b) =>
        namesOn(b) - namesOn(a) ||
        Number(b.span.path === path) - Number(a.span.path === path) ||
        Number(b.changed) - Number(a.changed) ||
        onTopic(b.lines) - onTopic(a.lines),
    )[0]?.span;

  // Lines outside any function, of which it quotes nothing, give way to the function that it gives as the place.
  const quoted = text.match(/`[^`]+`/g)?.join(" ") ?? "";
  const quotesThem =
    mentions(withName(here).replace(stringLiteral, ""), names) ||
    mentions(here.lines, namesIn(quoted)) ||
    shared(topicsOf(quoted), topicsOf(withName(here)));
  const inFunction = named.filter(
    ({ span, symbol, name }) => span.path === path && symbol && name && isGivenAsPlace(name, text),
  );
  if (!here.symbol && inFunction.length && !quotesThem) return best(inFunction);

  if (isNamedHere) {
    if (canBeMeant) return stated;
    const near = named.filter(({ span, symbol }) => span.path === path && (!here.symbol || symbol === here.symbol));
    return best(near) ?? stated;
  }

  const fits = onTopic(`${here.around} ${path}`) > 0;
  // The title says what a claim is about. Its reason may well name other code, where the fault shows.
  const namesItsSubject = namesIn(claim.title).some((name) => present.includes(name));
  if (onTopic(here.lines) > 1 || (fits && canBeMeant && !namesItsSubject)) return stated;
  // A claim on a cause may name only its consumer.
  const isCited = (span: Span) => here.changed && claim.evidence.some((cited) => overlaps(cited, span));
  if (named.some((there) => areLinked(here, there) || isCited(there.span))) return stated;
  // Names that are nowhere in view may be a library's, so then the claim's other words decide.
  return best(named) ?? (fits ? stated : undefined);
}
