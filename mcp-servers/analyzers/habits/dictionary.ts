import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import wordListPath from "word-list";
import { once } from "../../../util/index.js";

const english = once(() => `\n${readFileSync(wordListPath, "latin1")}\n`);

/** The list's entries read `wrong->right, other`. It exports only its settings file, so its data is found beside that. */
const misspellings = once((): string[] => {
  const settings = createRequire(import.meta.url).resolve("@cspell/dict-en-common-misspellings");
  const [list] = JSON.parse(readFileSync(join(dirname(settings), "dict/dict-en.json"), "utf8")).dictionaryDefinitions;
  return list.suggestWords;
});

/** The corrections of those lower-case words that are known misspellings. One pass is quicker than building a table. */
export function correctionsOf(words: Set<string>): Map<string, string[]> {
  const corrections = new Map<string, string[]>();
  if (!words.size) return corrections;
  for (const entry of misspellings()) {
    const arrow = entry.indexOf("->");
    const wrong = entry.slice(0, arrow);
    if (words.has(wrong) && !isEnglish(wrong)) corrections.set(wrong, entry.slice(arrow + 2).split(/,\s*/));
  }
  return corrections;
}

export const isEnglish = (word: string): boolean => english().includes(`\n${word}\n`);
