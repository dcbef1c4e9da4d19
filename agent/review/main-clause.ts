import { basename } from "node:path/posix";
import { escapeRegex } from "../../util/index.js";

/** Another sentence, a clause that comments on the first, or praise. */
const afterthought =
  /[.;] (?=[A-Z])|,\s+(?:which|with|by|such as|specifically|thereby|(?!\w*(?:str|th)ing\b)[a-z]{2,}ing (?!and |or ))|,? (?:to (?:improve|enhance)|for (?:better|improved)|more \w+ly)\b/g;
/** Here the file is the point. */
const move = /\b((mov|renam)(es?|ed|ing)|(split|extract)(s|ed|t?ing)?|cop(y|ies|ied|ying)) /i;
const fewestWords = 5;
/** It says this of changes of behaviour too, and a reader who believes it would skim them. */
const tidying = /\b([Rr])e(?:factor|structur)e?(s|ed)\b/g;

/**
 * What is worth keeping of a small model's sentence on a change. Its start follows the diff. As it goes on it invents
 * benefits and details, and it mixes up which file holds what, which the walkthrough lists anyway.
 */
export function mainClause(sentence: string, paths: string[]): string {
  const file = `\`?(?:[\\w./-]+/)?(?:${paths.map((path) => escapeRegex(basename(path))).join("|")})\`?`;
  const place = new RegExp(
    ` (?:in|to|within) (?:the )?${file}(?:(?:,| and|, and) ${file})*(?: files?)?(?![\\w\`'’]|\\.\\w)`,
    "g",
  );
  const text = (move.test(sentence) ? sentence : sentence.replace(place, "")).replace(
    tidying,
    (_, first, ending) => `${first === "R" ? "C" : "c"}hange${ending === "s" ? "s" : "d"}`,
  );
  const end = [...text.matchAll(afterthought)].find(
    ({ index }) => text.slice(0, index).split(" ").length >= fewestWords,
  );
  return end ? `${text.slice(0, end.index)}.` : text;
}
