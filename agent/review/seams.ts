import type { DiffLine } from "../../mcp-servers/repo/index.js";
import { type Definition, looksLikeComment, looksLikeImport } from "../../mcp-servers/symbols/index.js";
import { groupBy, sum, unique } from "../../util/index.js";
import type { Tools } from "../tools/index.js";
import { identifiersIn } from "./claims/words.js";
import { definitionsIn } from "./definitions.js";
import { byPathThenLine, type Excerpt, lineTokens } from "./excerpt.js";
import type { Unit } from "./plan.js";

const mostTokens = 2500;
/** Lines shown of a definition, and on either side of a use. */
const [definitionLines, margin] = [8, 2];
const usesPerName = 3;
/** A name on more changed lines than this is a common word. */
const mostMentions = 25;

interface Mention {
  name: string;
  part: Unit;
  excerpt: Excerpt;
  index: number;
}

/**
 * The lines where the parts of a change meet: what one part defines or spells out, and another uses. With no such
 * names, it is the first edit of each part.
 */
export async function seamsOf(parts: Unit[], tools: Tools, budget: number): Promise<Excerpt[]> {
  const mentions = parts.flatMap((part) =>
    part.excerpts.flatMap((excerpt) =>
      excerpt.lines.flatMap(({ kind, text }, index) => {
        if (excerpt.file.role !== "source" || kind === " " || looksLikeComment(text) || looksLikeImport(text))
          return [];
        const names = new Set([...identifiersIn(text), ...(text.match(/(["'`])[\w./:-]{4,}\1/g) ?? [])]);
        return [...names].map((name): Mention => ({ name, part, excerpt, index }));
      }),
    ),
  );
  const crossing = [...groupBy(mentions, ({ name }) => name).values()].filter(
    (group) => group.length <= mostMentions && group.some(({ part }) => part !== group[0]?.part),
  );
  const definitions = new Map<string, Definition[]>();
  for (const path of new Set(crossing.flat().map(({ excerpt }) => excerpt.file.path))) {
    definitions.set(path, await definitionsIn(tools, path));
  }
  const defines = ({ name, excerpt, index }: Mention) =>
    definitions
      .get(excerpt.file.path)
      ?.some((one) => one.name === name && Math.abs(one.fromLine - (excerpt.lines[index]?.newLine ?? 0)) <= margin);

  const window = ({ excerpt, index }: Mention, before: number, after: number) =>
    excerpt.lines.slice(Math.max(0, index - before), index + after + 1);
  const seams = crossing.flatMap((group) => {
    const source = group.find(defines) ?? (/^["'`]/.test(group[0]?.name ?? "") ? group[0] : undefined);
    if (!source) return [];
    const uses = group.filter(({ part }) => part !== source.part).slice(0, usesPerName);
    const lines = [
      ...window(source, 1, defines(source) ? definitionLines : margin),
      ...uses.flatMap((use) => window(use, margin, margin)),
    ];
    return { lines, isDefined: Boolean(defines(source)) };
  });
  const openings = parts.map(({ excerpts }) => ({
    lines: excerpts[0]?.lines.filter(({ kind }) => kind !== " ").slice(0, 1) ?? [],
  }));

  const shown = new Set<DiffLine>();
  let left = Math.min(mostTokens, budget / 2);
  for (const { lines } of seams.length ? seams.sort((a, b) => Number(b.isDefined) - Number(a.isDefined)) : openings) {
    const cost = sum(unique(lines).map((line) => (shown.has(line) ? 0 : lineTokens(line))));
    if (cost > left) continue;
    left -= cost;
    for (const line of lines) shown.add(line);
  }
  return parts
    .flatMap(({ excerpts }) =>
      excerpts.map(({ file, lines }) => ({ file, lines: lines.filter((line) => shown.has(line)) })),
    )
    .filter(({ lines }) => lines.length)
    .sort(byPathThenLine);
}
