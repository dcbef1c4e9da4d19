import { z } from "zod";
import type { Finding } from "../../../policies/index.js";
import { boundedText, numberAmong } from "../../model/index.js";
import { templates } from "../../prompt.js";
import { wholeText } from "../claims/claim.js";
import { asksNothing, echoes, plainWords } from "../claims/words.js";
import type { Group } from "./groups.js";

export type Explanation = z.output<z.ZodObject<ReturnType<typeof explanationShape>>>;

const longest = 240;

export const explanationShape = (shown: number[]) => ({
  why: boundedText(longest),
  cites: z.array(numberAmong(shown)).meta({ maxItems: 4 }),
  fix: boundedText(longest),
  dispute: boundedText(longest),
});

/** Empty where the model wrote a placeholder, or copied the prompt. */
function ownWords(text: string): string {
  const isEmpty = /^ (none|no|null|n a)? $/.test(plainWords(text)) || echoes(text, templates("fix"));
  return isEmpty ? "" : wholeText(text, longest);
}

/** The model's words are taken only if they speak of lines that it was shown. */
export function explain(group: Group, answer: Explanation, shown: number[]): Finding[] {
  const { cites } = answer;
  const [why, fix, disputed] = [ownWords(answer.why), ownWords(answer.fix), ownWords(answer.dispute)];
  const quoted = group[0].evidence.filter((each) => each.path === group[0].path).map((each) => each.fromLine);
  const isShown = (number: number) => shown.includes(number) || quoted.includes(number);
  const isSound = (words: string) => [...words.matchAll(/\blines? (\d+)/gi)].every(([, at]) => isShown(Number(at)));
  const grounded = cites.length > 0 && cites.every(isShown) && isSound(`${why} ${fix}`);
  const cited = why && `${why.replace(/\.$/, "")} (line${cites.length > 1 ? "s" : ""} ${cites.join(", ")}).`;
  return group.map((each) => {
    if (!grounded || each.source === "model") return each;
    if (disputed) return isSound(disputed) ? { ...each, disputed } : each;
    return { ...each, why: `${each.why} ${cited}`.trim(), fix: fix && !asksNothing(fix) ? fix : each.fix };
  });
}
