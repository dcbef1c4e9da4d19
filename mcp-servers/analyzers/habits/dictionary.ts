import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import wordListPath from "word-list";

let misspellings: string[] | undefined;
let english: string | undefined;

/** The list's entries read `wrong->right, other`. It exports only its settings file, so its data is found beside that. */
function misspellingList(): string[] {
  const settings = createRequire(import.meta.url).resolve("@cspell/dict-en-common-misspellings");
  const [list] = JSON.parse(readFileSync(join(dirname(settings), "dict/dict-en.json"), "utf8")).dictionaryDefinitions;
  return list.suggestWords;
}

/** The corrections of those lower-case words that are known misspellings. One pass is quicker than building a table. */
export function correctionsOf(words: Set<string>): Map<string, string[]> {
  const corrections = new Map<string, string[]>();
  if (!words.size) return corrections;
  misspellings ??= misspellingList();
  for (const entry of misspellings) {
    const arrow = entry.indexOf("->");
    const wrong = entry.slice(0, arrow);
    if (words.has(wrong) && !isEnglish(wrong)) corrections.set(wrong, entry.slice(arrow + 2).split(/,\s*/));
  }
  return corrections;
}

export function isEnglish(word: string): boolean {
  english ??= `\n${readFileSync(wordListPath, "latin1")}\n`;
  return english.includes(`\n${word}\n`);
}
