import { visit as visitJson } from "jsonc-parser";
import { lineSpan } from "../../../policies/index.js";
import { groupBy, lineCounter, newMatches } from "../../../util/index.js";
import { isMasked, splitLines } from "../../repo/index.js";
import { lineOf, type Side, type SourceFile } from "../../symbols/index.js";
import { isWhole } from "../changed-code.js";
import { checkJsonDepth, jsonFile, yamlDocuments, yamlFile, yamlLibrary } from "../data-formats.js";
import { eachFile, freshLines, ruleCheck } from "../rule-check.js";
import type { CheckContext } from "../types.js";
import { isTemplate } from "./templates.js";

interface Key {
  name: string;
  line: number;
}

/** The keys of one mapping. */
type Mapping = Key[];

export const duplicateKeys = ruleCheck(
  {
    id: "duplicate-key",
    title: "A key is set twice",
    category: "defect",
    severity: "medium",
    rationale: "Only one of the two values takes effect, and strict parsers refuse the file.",
    remedy: "Keep one entry, or correct the key that was meant to differ.",
  },
  eachFile(["source"], async (file, context) => {
    if (!isWhole(context, file)) return [];
    const repeats = repeatsIn(await mappingsOf(file.path, "head", context));
    if (!repeats.length || isTemplate(file.path, (await context.change.head.read(file.path)) ?? "")) return [];
    const old = repeatsIn(await mappingsOf(file.oldPath, "base", context));
    const fresh = freshLines(context.change, file);
    const isFresh = ({ first, again }: (typeof repeats)[number]) => fresh.has(first.line) || fresh.has(again.line);
    const introduced = newMatches(repeats, old, isFresh, ({ again }) => again.name);
    return introduced.flatMap(({ first, again }) => {
      const [own, other] = fresh.has(first.line) && !fresh.has(again.line) ? [first, again] : [again, first];
      if (file.status === "added" && !isFresh({ first, again })) return [];
      const title = `The key \`${own.name}\` is also set on line ${other.line}`;
      return { ...lineSpan(file.path, own.line), title, evidence: [lineSpan(file.path, other.line)] };
    });
  }),
);

/** Not a key that a tool computes, as Azure's `${{ else }}`, nor one whose letters were masked or are not UTF-8. */
const isPlain = ({ name }: Key) => !/\$[{(]|\{\{|\ufffd/.test(name) && !isMasked(name);

function repeatsIn(mappings: Mapping[]): { first: Key; again: Key }[] {
  return mappings
    .flatMap((keys) => [...groupBy(keys.filter(isPlain), ({ name }) => name).values()])
    .flatMap(([first, ...others]) => others.map((again) => ({ first, again })));
}

const readers: [RegExp, (text: string) => Mapping[]][] = [
  [yamlFile, yamlMappings],
  [jsonFile, jsonMappings],
  [/\.properties$/i, propertyMappings],
  // Stricter than where env files are only searched: in a script such as `.envrc`, a name may be set twice.
  [/(^|\/)\.env(\.[\w.-]+)?$|\.env$/i, envMappings],
];

async function mappingsOf(path: string, side: Side, { change, symbols }: CheckContext): Promise<Mapping[]> {
  const source = await symbols.file(path, side);
  if (source) return literalMappings(source);
  const read = readers.find(([name]) => name.test(path))?.[1];
  return read?.((await change[side].read(path)) ?? "") ?? [];
}

function yamlMappings(text: string): Mapping[] {
  const { isScalar, LineCounter, visit } = yamlLibrary();
  const lineCounter = new LineCounter();
  const mappings: Mapping[] = [];
  for (const document of yamlDocuments(text, lineCounter)) {
    if (document.errors.length) continue;
    visit(document, {
      Map(_, { items }) {
        // A tag makes a key stand for something else, and to YAML `1` is not `"1"`.
        const keys = items
          .map(({ key }) => key)
          .filter(isScalar)
          .filter(({ tag }) => !tag);
        mappings.push(
          keys
            .map((key) => ({
              name:
                typeof key.value === "string" && /^[\d.]+$|^(true|false|null)$/.test(key.value)
                  ? `"${key.value}"`
                  : String(key.source),
              line: lineCounter.linePos(key.range?.[0] ?? 0).line,
            }))
            .filter(({ name }) => name !== "<<"),
        );
      },
    });
  }
  return mappings;
}

function jsonMappings(text: string): Mapping[] {
  checkJsonDepth(text);
  const open: Mapping[] = [];
  const done: Mapping[] = [];
  let broken = false;
  visitJson(
    text,
    {
      onObjectBegin: () => void open.push([]),
      onObjectEnd: () => void done.push(open.pop() ?? []),
      onObjectProperty(name, _offset, _length, line) {
        // JSON has no comments, so people repeat a key such as "//" to hold them.
        if (!/^(\/\/|#|[_$]*comment$|$)/i.test(name)) open.at(-1)?.push({ name, line: line + 1 });
      },
      onError() {
        broken = true;
      },
    },
    { allowTrailingComma: true },
  );
  return broken ? [] : done;
}

function propertyMappings(text: string): Mapping[] {
  const mappings: Mapping[] = [[]];
  let continued = false;
  for (const [index, line] of splitLines(text).entries()) {
    // Spring parts the documents of one file this way.
    if (/^[#!]---\s*$/.test(line)) mappings.push([]);
    const name: string | undefined = continued ? undefined : /^\s*((?:\\.|[^\s#!=:])(?:\\.|[^\s=:])*)/.exec(line)?.[1];
    if (name) mappings.at(-1)?.push({ name, line: index + 1 });
    continued = (continued || name !== undefined) && /(?<!\\)(\\\\)*\\$/.test(line);
  }
  return mappings;
}

function envMappings(text: string): Mapping[] {
  // One that a shell reads can set a name in each branch.
  if (/^\s*(if|case)\s/m.test(text)) return [];
  const entries = text.matchAll(
    /^[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.]*)[ \t]*=[ \t]*("(?:\\.|[^"\\])*"|'[^']*'|.*)/gm,
  );
  const lineAt = lineCounter(text);
  const keys = [...entries].flatMap(({ 1: name = "", 2: value = "", index }) => {
    const line = lineAt(index);
    // `PATH=$PATH:/more` builds on the earlier value.
    return value.includes(`$${name}`) || value.includes(`\${${name}`) ? [] : [{ name, line }];
  });
  return [keys];
}

function literalMappings(source: SourceFile): Mapping[] {
  const kind = source.facts.checks.keyedLiteral;
  return (kind ? source.root.findAll({ rule: { kind } }) : []).map((literal) =>
    literal.namedChildren().flatMap((entry) => {
      const [, text, symbol] = /^(?:["']([^"'\\\n$#]*)["']\s*=>|(\w+):(?!:))/.exec(entry.text()) ?? [];
      // To Ruby, the string "a" and the symbol a: are different keys.
      const name = symbol ? `:${symbol}` : text;
      return name === undefined ? [] : [{ name, line: lineOf(entry) }];
    }),
  );
}
