import { z } from "zod";
import { categories, type Finding, type Span, severities } from "../../../policies/index.js";
import { range } from "../../../util/index.js";
import type { Seen } from "../../conversation/index.js";
import { boundedText, numberAmong, replySchema } from "../../model/reply.js";

/** How sure a model says it is. These are ranks for the filter's settings, not calibrated probabilities. */
export const sureness = { yes: 0.9, likely: 0.7, maybe: 0.4, no: 0.05 };

/** A finding as the model states it, before code has quoted it. */
export interface Claim
  extends Span,
    Pick<Finding, "title" | "why" | "fix" | "category" | "severity" | "confidence" | "proof" | "predates"> {
  /** The number by which the model revises it. */
  id: number;
  evidence: Span[];
  /** The number of the run that shows it. */
  run?: number;
}

const longest = { title: 160, why: 400, fix: 260 };
const mostEvidence = 4;
const usualCategory = "defect";

/** The forms in which a model states and revises claims on the lines that it has seen, and the runs. */
export function claimForms(seen: Seen, runs: number) {
  const place = seen.placeSchema();
  const at = place
    .refine((value) => seen.span(value), "cite only line numbers that you were shown")
    .meta(place.meta() ?? {});
  const evidence = z.array(place).meta({ maxItems: mostEvidence });
  const suspicion = z.object({ at, title: boundedText(longest.title) });
  const finding = suspicion.extend({
    why: boundedText(longest.why),
    fix: boundedText(longest.fix).default(""),
    category: z.enum(categories).default(usualCategory),
    severity: z.enum(severities),
    sure: z.enum(["yes", "likely", "maybe"]).default("likely"),
    old: z.boolean().default(false),
    evidence: evidence.default([]),
    ...(runs > 0 && { run: numberAmong(range(0, runs)).default(0) }),
  });
  return {
    /** All that is asked of a model that cannot judge. Without a grammar it may add a reason. */
    suspicion: suspicion.extend({ why: z.string().default("") }).meta({ anyOf: [replySchema(suspicion)] }),
    finding,
    /** A new finding, or new words for the one with that `id`. */
    numbered: z.object({ id: z.int().default(0), ...finding.shape }),
    regrading: z.strictObject({
      id: z.int(),
      severity: z.enum([...severities, "withdrawn"]),
      evidence: evidence.default([]),
    }),
  };
}

type Forms = ReturnType<typeof claimForms>;
export type Regrading = z.output<Forms["regrading"]>;
export type Stated = z.output<Forms["suspicion"]> & Partial<z.output<Forms["numbered"]>>;

export function toClaim(stated: Stated, seen: Seen): Claim {
  const {
    id = 0,
    at,
    title,
    why = "",
    fix = "",
    category = usualCategory,
    severity = "medium",
    sure = "maybe",
    evidence = [],
  } = stated;
  return {
    ...(seen.span(at) as Span),
    ...{ id, category, severity },
    title: wholeText(title, longest.title),
    why: wholeText(why, longest.why),
    fix: wholeText(fix, longest.fix),
    run: stated.run as number | undefined,
    confidence: sureness[sure],
    predates: stated.old || undefined,
    evidence: evidence.flatMap((place) => seen.span(place) ?? []),
  };
}

/**
 * A grammar ends a text at its bound, and a server's also at a bare quote in code, as after `req[`. Such a text goes
 * back to the end of a sentence or a clause.
 */
export function wholeText(text: string, bound: number): string {
  // An operator that ends the text as a word of its own is being named. Before a quote it would have a space after it.
  const isOpen = /[([{=]\s*$/.test(text) && !/\s[-+*/%&|^<>!?:=]*=$/.test(text);
  const isCut = [...text].length === bound || isOpen || text.split("`").length % 2 === 0;
  if (!isCut || /[.!?]$/.test(text)) return text.trim();
  const isOutsideCode = (start: string) =>
    start.split("`").length % 2 === 1 && start.split(/[([{]/).length === start.split(/[)\]}]/).length;
  for (const end of [/[.!?](?= )/g, /[,;:](?= )| (?=(which|because|so|but|when|and|instead) )/g, / /g]) {
    const start = [...text.matchAll(end)].map(({ index }) => text.slice(0, index)).findLast(isOutsideCode);
    if (start && start.length > text.length / 4) return `${start.replace(/[,;:]$/, "")}.`;
  }
  return "";
}

/**
 * What the model is shown of its own claims in later turns. It leaves out how sure the model was, since a verdict asked
 * in sight of that only repeats it, and what code has dropped, since a small model copies whatever it sees.
 */
export const reminderOf = (claims: Claim[], seen: Seen, trusted: boolean): object[] =>
  claims.map(({ id, title, severity, ...span }) =>
    trusted ? { id, at: seen.place(span), title, severity } : { at: seen.place(span), title },
  );
