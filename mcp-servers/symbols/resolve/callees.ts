import { uniqueBy } from "../../../util/index.js";
import type { Declaration } from "../source/declarations.js";
import { memberSign } from "../source/letters.js";
import { callLikeKeywords } from "../source/words.js";
import { type Occurrence, occurrencesBetween } from "./occurrences.js";

const keywords = new RegExp(
  `^(${callLikeKeywords}|foreach|await|typeof|when|match|fn|fun|nameof|using|lock|synchronized|super|this|base|new|else|try|finally|do|let|const|var|yield|throw|assert|defined|Some|Ok|Err)$`,
);
const receiver = new RegExp(`\\w*\\)?${memberSign}$`);

/** The calls in a function's body, the first of each name and receiver. */
export function callsIn({ file, headerEnd, end }: Declaration): Occurrence[] {
  const receiverOf = ({ at }: Occurrence) => receiver.exec(file.codeBefore(at, 40))?.[0] ?? "";
  const calls = occurrencesBetween(file, { start: headerEnd, end }).filter((site) => {
    const { name, call } = site;
    if (!call || keywords.test(name) || file.facts.bareCalls?.isMethodName(site) === false) return false;
    return call.end !== site.end || call.block || receiverOf(site);
  });
  return uniqueBy(calls, (site) => receiverOf(site) + site.name);
}
