import { existsSync } from "node:fs";
import { z } from "zod";
import { findingSchema } from "../agent/report/finding-schema.js";
import { numbered, type Report, scopeText } from "../agent/report/index.js";
import type { asides } from "../agent/report/wording.js";
import type { LastReview, Memory } from "../app/memory/index.js";
import { type Finding, fingerprintPattern, parseSettings } from "../policies/index.js";
import { InputError, plural, unique } from "../util/index.js";
import { readInput } from "./environment.js";
import type { SavedReviewFlags } from "./options.js";
import { complain } from "./output.js";

const numbersOrId = new RegExp(String.raw`^(#?\d+(,#?\d+)*,?|${fingerprintPattern})$`);

const others = z.array(findingSchema).optional();
const savedReview = z.object({
  findings: z.array(findingSchema, "expected the output of `review --format json`"),
  ...({ late: others, unconfirmed: others, leads: others } satisfies Record<keyof typeof asides, unknown>),
});

export interface Chosen extends Partial<Pick<LastReview, "reviewed">> {
  /** Which review it is, in words. */
  name: string;
  /** All that the review numbers. */
  all: Finding[];
  /** Those that it stands by. The rest are leads and claims. */
  confirmed: Finding[];
  picked: Finding[];
}

/**
 * Reads arguments such as `1 3`, `1,3` or `review.json 2`. They refer to the review that they name first, else to one
 * on standard input, else to the last one.
 */
export async function chooseFindings(words: string[], memory: Memory, { last }: SavedReviewFlags): Promise<Chosen> {
  const [first] = words;
  const isChoice = (word: string) => numbersOrId.test(word) && !existsSync(word);
  const file = first === undefined || isChoice(first) ? undefined : first;
  if (file && last) throw new InputError("give a review's file or --last, not both");
  if (file === "-" && process.stdin.isTTY) throw new InputError("name a review saved with `review --format json`");
  const json = file ? await readInput(file) : last ? undefined : await pipedIn();
  const origin = file && file !== "-" ? file : "standard input";
  const given = json === undefined ? undefined : (parseSettings(savedReview, json, origin) as unknown as Report);

  const remembered = await memory.lastReview().catch((error) => (given ? undefined : Promise.reject(error)));
  const review = given ?? remembered?.review;
  if (!review) throw new InputError("no review of this branch is remembered; run `proofmark review` first");
  const name = given ? `the review in ${origin}` : `the last review, of ${scopeText(review)}`;
  const all = numbered(review);
  const prints = (some: Report) => numbered(some).map(({ fingerprint, fromLine }) => `${fingerprint}:${fromLine}`);
  const isRemembered = remembered && prints(remembered.review).join() === prints(review).join();
  const choices = words.slice(file ? 1 : 0).flatMap((word) => word.split(",").filter(Boolean));
  const picked = choices.map((choice) => {
    const found = all.find(({ fingerprint }) => fingerprint === choice) ?? all[Number(choice.replace("#", "")) - 1];
    if (found) return found;
    throw new InputError(`of the ${plural(all.length, "finding")}, none is "${choice}" in ${name}`);
  });
  const reviewed = isRemembered ? remembered.reviewed : undefined;
  return { name, all, confirmed: review.findings, picked: unique(picked), reviewed };
}

/** A review at the other end of a pipe can take minutes, so an open pipe is waited for, but not in silence. */
async function pipedIn(): Promise<string | undefined> {
  if (process.stdin.isTTY) return undefined;
  const hint = "waiting for a review on standard input; --last takes the remembered one";
  const timer = setTimeout(() => complain(hint), 5000);
  const json = await readInput("-").finally(() => clearTimeout(timer));
  return json.trim() ? json : undefined;
}
