import { unique } from "../../../util/index.js";
import { type Change, type ChangedFile, type DiffLine, numberOf, spanOfLine } from "../../repo/index.js";
import { caseStyles } from "../contracts/forms.js";
import { keysIn } from "../contracts/keys.js";
import { inCapitals, wordsOf } from "../source/words.js";
import { editedLines, type Subject } from "./subject.js";

export const isConfig = (path: string): boolean =>
  /\.(ya?ml|jsonc?|properties|toml|ini|conf|env)$|(^|\/)\.env[\w.-]*$/i.test(path);

/** Their keys belong to a tool, not to the repository's code. */
const toolConfig =
  /(^|\/)(\.github\/|(package|composer|tsconfig[\w.]*)\.json$|(Cargo|pyproject)\.toml$|\.[\w-]+\.(ya?ml|json)$)/;

export async function changedKeys(change: Change, file: ChangedFile): Promise<Subject[]> {
  if (toolConfig.test(file.path) || file.status === "added") return [];
  const [before, after] = (await Promise.all([change.base.read(file.oldPath), change.head.read(file.path)])).map(
    (text) => new Map(keysIn(text ?? "").map(({ line, name }) => [line, name])),
  );
  const nameOf = (line: DiffLine) => (line.kind === "+" ? after : before)?.get(numberOf(line));
  const [had, has] = [new Set(before?.values()), new Set(after?.values())];
  const isOnOneSide = (name = "") => had.has(name) !== has.has(name);
  // A new indent alone can put a key under another.
  const rewritten = new Set(editedLines(file, false));
  const edited = editedLines(file, true).filter((line) => rewritten.has(line) || isOnOneSide(nameOf(line)));
  const keys = new Map<string, { line: DiffLine; kinds: Set<string> }>();
  for (const line of edited.slice(0, 200)) {
    const name = nameOf(line);
    if (name) keys.set(name, { line, kinds: (keys.get(name)?.kinds ?? new Set<string>()).add(line.kind) });
  }
  return [...keys].flatMap(([name, { line, kinds }]): Subject[] => {
    const path = name.split(".");
    const leaf = path.at(-1) ?? "";
    if (/(description|comment|title|summary)$/i.test(leaf)) return [];
    const tails = path.length > 1 ? [path, path.slice(-2)] : [];
    const spellings = [
      ...tails.flatMap((tail) => [tail.join("."), tail.join(":"), inCapitals(tail.join("."))]),
      // One plain word, such as `port`, says nothing without the key above it.
      ...(wordsOf(leaf).length > 1 ? [...caseStyles(leaf), inCapitals(leaf)] : /^[A-Z]{4,}$/.test(leaf) ? [leaf] : []),
    ];
    const [what, weight] =
      kinds.size > 1 ? ["value changed", 6] : kinds.has("-") ? ["key removed", 9] : ["key added", 3];
    return spellings.length
      ? [
          {
            name,
            change: what,
            at: spanOfLine(file, line),
            kind: "key",
            weight,
            breaks: !kinds.has("+"),
            spellings: unique(spellings),
          },
        ]
      : [];
  });
}
