import type { DiffLine } from "../../mcp-servers/repo/index.js";
import { indentOf, spacingMatters, tokensIn } from "../../mcp-servers/symbols/index.js";
import { runsOf } from "../../util/index.js";
import type { Excerpt } from "./excerpt.js";
import { type RenameTest, renamesOf } from "./repeats.js";

/** A shorter run of equal lines may be chance, and saves little. */
const shortestMove = 8;

/** Says in one line what a hunk does if it only respaces or renames, or what was removed if it stands again elsewhere. */
export async function withMechanicalSummarised(excerpts: Excerpt[], isRename: RenameTest): Promise<Excerpt[]> {
  const added = excerpts.flatMap((excerpt) =>
    blocksOf(excerpt.lines, "+").map((run) => ({ excerpt, text: bare(run, excerpt) })),
  );
  const summarised: Excerpt[] = [];
  for (const excerpt of excerpts) {
    const { file, lines } = excerpt;
    const edits = lines.filter(({ kind }) => kind !== " ");
    const note = (at: DiffLine, text: string): DiffLine => ({ ...at, kind: "-", text: `[${text}]` });
    const [first] = edits;
    const renames = renamesOf(lines);
    const isRenaming =
      renames?.length && (await Promise.all(renames.map(isRename))).every((path) => path && path !== file.path);
    if (first && (isRenaming || isRespaced(excerpt))) {
      const what = isRenaming ? `only follow the renaming of ${renames.join(", ")}` : "change only in spacing";
      summarised.push({ file, lines: [note(first, `the lines from here ${what}`)] });
      continue;
    }
    const moves = blocksOf(lines, "-").flatMap((run) => {
      const text = bare(run, excerpt);
      const target =
        run.length >= shortestMove && added.find((one) => one.excerpt !== excerpt && one.text.includes(text));
      return target ? { run, path: target.excerpt.file.path } : [];
    });
    summarised.push({
      file,
      lines: lines.flatMap((line) => {
        const move = moves.find(({ run }) => run.includes(line));
        if (!move) return line;
        return move.run[0] === line
          ? note(line, `${move.run.length} lines from \`${line.text.trim()}\` moved unchanged to ${move.path}`)
          : [];
      }),
    });
  }
  return summarised;
}

const blocksOf = (lines: DiffLine[], kind: DiffLine["kind"]): DiffLine[][] =>
  runsOf(lines, ([first], next) => first.kind === next.kind).filter(([first]) => first.kind === kind);

/** Whole lines, the same at any depth. Where indentation has meaning, its step from each to the next stands between them. */
function bare(run: DiffLine[], { file }: Excerpt): string {
  const texts = run.flatMap(({ text }) => (text.trim() ? text : []));
  const keepsSteps = spacingMatters(file.path);
  const rows = texts.flatMap((text, index) =>
    keepsSteps && index ? [indentOf(text) - indentOf(texts[index - 1]), text.trim()] : text.trim(),
  );
  return `\n${rows.join("\n")}\n`;
}

function isRespaced({ file, lines }: Excerpt): boolean {
  const [before = "", after = ""] = ["+", "-"].map((other) =>
    lines.flatMap(({ kind, text }) => (kind === other ? [] : text)).join("\n"),
  );
  return !spacingMatters(file.path) && tokensIn(before).join("\0") === tokensIn(after).join("\0");
}
