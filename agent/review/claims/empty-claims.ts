import type { Claim } from "./claim.js";
import { asksNothing, echoes, likeness, plainWords, textOf } from "./words.js";

/** A claim of a fault has at least one such word. Its presence proves nothing, so only its absence is used. */
const trouble =
  /n't\b|\b(no|not|never|nor|none|cannot|only|but|yet|still|instead|without|unless|even|though|although|despite|too|twice|again|always|every|any\w*|can|could|may|might|should|must|will|would|needs?|expect\w*|assum\w*|lack\w*|miss\w*|fail\w*|wrong\w*|break\w*|broke\w*|crash\w*|leak\w*|los[est]\w*|risk\w*|bug\w*|panic\w*|throw\w*|null|nil|typo|dead\w*|race|stale|slow\w*|duplicat\w*|redundant|ignor\w*|skip\w*|drop\w*|swap\w*|invert\w*|revers\w*|flip\w*|expos\w*|bypass\w*|inject\w*|overflow\w*|hard-?cod\w*|contradict\w*|mis\w+|un(?!it|der|ique|til|ion)\w{4,}|in(correct|valid|consistent|secure|finite)\w*)\b/i;

const changeVerb =
  /^(add(s|ed|ing|ition)?|updat\w+|chang\w+|renam\w+|refactor\w*|introduc\w+|implement\w*|mov(es|ed)|replac\w+|remov\w+|modif\w+|improv\w+|new)\b/i;

/** What a model was told or has said, against which a claim is held. */
export interface Said {
  /** Our own fixed words. */
  instructions: string;
  /** The change's title and description, and the model's account of it. */
  accounts: string[];
}

/** Why a claim says nothing about a fault, if so. */
export function emptiness({ title, why, fix }: Claim, { instructions, accounts }: Said): string | undefined {
  if (!plainWords(title).trim()) return "it has no title";
  // A true title can be a phrase of the instructions, such as "broken callers", but never one of their blanks.
  const bare = title.toLowerCase().replace(/\.$/, "");
  const isBlank = [`"${bare}"`, ` ${bare}\n`].some((blank) => instructions.toLowerCase().includes(blank));
  if (isBlank || echoes(why || title, instructions)) return "it echoes the prompt";

  if (asksNothing(fix)) return "it asks for no change";
  const text = textOf({ title, why });
  const isAccount = accounts.some((account) => likeness(title, account) >= 0.8);
  if (!trouble.test(text) && (isAccount || changeVerb.test(title) || changeVerb.test(why) || !why))
    return "it only describes the change";
  return undefined;
}
