import { identifiersIn, namesIn, textOf } from "../../agent/review/claims/words.js";
import {
  type Change,
  changeBetween,
  linesOf,
  memorySnapshot,
  numberOf,
  sides,
  signOf,
} from "../../mcp-servers/repo/index.js";
import { createSymbols } from "../../mcp-servers/symbols/index.js";
import { type Finding, holdsLine } from "../../policies/index.js";
import { unique } from "../../util/index.js";

/**
 * Tells whether a claim, with the code `around` it, uses or is used by what was edited since the model read `texts`.
 * A model need not cite the callee or caller that makes unchanged lines wrong.
 */
export async function tiesToEdits(texts: Map<string, string | null>, { base, head, files }: Change) {
  const paths = unique([...texts.keys(), ...files.map(({ path }) => path)]);
  const before = new Map<string, string>();
  for (const path of paths) {
    const text = texts.get(path) ?? (await base.read(path));
    if (text !== undefined) before.set(path, text);
  }
  const edit = await changeBetween(memorySnapshot("read", before), head, paths);
  const symbols = createSymbols(edit);
  const [defined, used] = [new Set<string>(), new Set<string>()];
  for (const file of edit.files.filter(({ role }) => role === "source")) {
    for (const side of sides) {
      const outline = await symbols.outline(file.path, side);
      for (const line of linesOf(file, signOf(side))) {
        const holders = outline.filter((definition) => holdsLine(definition, numberOf(line))).map(({ name }) => name);
        // Outside any definition, as in an import or a setting, any name on the line may have a new meaning.
        for (const name of holders.length ? holders : namesIn(`\`${line.text}\``)) defined.add(name);
        for (const name of identifiersIn(line.text)) used.add(name);
      }
    }
  }
  return (claim: Finding, around: string[]): boolean => {
    const own = identifiersIn(claim.symbol ?? "");
    // Its own function may have been edited above the lines around it.
    const restsOn = [...own.slice(-1), ...identifiersIn([textOf(claim), ...around].join("\n"))];
    return restsOn.some((name) => defined.has(name)) || own.some((name) => used.has(name));
  };
}
