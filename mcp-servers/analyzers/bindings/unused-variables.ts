import { lineSpan } from "../../../policies/index.js";
import { tally } from "../../../util/index.js";
import type { ChangedFile } from "../../repo/index.js";
import { type Declaration, holds, rangeOf, type SourceFile } from "../../symbols/index.js";
import { hunkTouching } from "../changed-code.js";
import { isMisread } from "../grammar-errors.js";
import { mentions, usableText } from "../mentions.js";
import { type Named, newInHead } from "../new-in-head.js";
import { ruleCheck } from "../rule-check.js";
import { unusedOnPurpose } from "./unused-on-purpose.js";

export const unusedVariables = ruleCheck(
  {
    id: "unused-variable",
    title: "A variable or private member is never used",
    category: "maintainability",
    severity: "low",
    cwe: 563,
    rationale: "Either it is dead weight, or the code that should read it reads something else.",
    remedy: "Use it or remove it. Keep a call on its right side if that has an effect.",
  },
  newInHead((source, file) => [...unusedLocals(source, file), ...unusedPrivates(source)]),
);

function inMacro(source: SourceFile, name: string): boolean {
  const { macros } = source.facts.checks;
  return !!macros && mentions(source.text.match(macros)?.join("\n") ?? "", name, source).length > 0;
}

/** A directive that cuts across a statement can be misread without any error: `case Day day:` as a declaration. */
const isBroken = (declaration: Declaration): boolean =>
  /^\s*#\s*if.*\n\s*(case|else)\b/m.test(declaration.file.text.slice(declaration.start, declaration.end)) ||
  isMisread(declaration.file, declaration);

function unusedLocals(source: SourceFile, file: ChangedFile): Named[] {
  const { locals, readsLocals, refusesUnused } = source.facts.checks;
  const readers = Object.entries(locals);
  if (!readers.length) return [];
  const text = usableText(source);
  const touched = source.scopes.declarations.filter(
    (each) => each.kind === "function" && hunkTouching(file, source.spanOf(each), source.side),
  );
  if (!touched.length) return [];
  const names = readers.flatMap(([kind, read]) => source.root.findAll({ rule: { kind } }).flatMap(read));
  return names.flatMap((node) => {
    const at = rangeOf(node).start;
    // A closure shares the variables of the function around it, which comes first.
    const scope = touched.find((one) => holds(one, at));
    if (!scope || source.around(at).find(({ kind }) => kind === "function" || kind === "type")?.kind === "type")
      return [];
    const name = node.text();
    const word = name.replace(/^\$(?=.)/, "");
    const isUsed = mentions(text.slice(scope.start, scope.end), word, source).length !== 1;
    if (isUsed || unusedOnPurpose.test(word)) return [];
    if (readsLocals?.test(source.code.slice(scope.start, scope.end)) || inMacro(source, name) || isBroken(scope))
      return [];
    return {
      ...lineSpan(source.path, source.lineAt(at)),
      name,
      title: `The variable \`${name}\` is never used`,
      ...(refusesUnused && { severity: "high" as const, why: refusesUnused.variable }),
    };
  });
}

/** An annotation or a modifier that gives it a use out of view. */
const isTakenUp = ({ prefix }: Declaration): boolean => /@|\[\w|partial|extern|native/.test(prefix);

/** Called by the runtime, or by a framework, by name. */
const calledByName =
  /^_|^(serialVersionUID|(read|write)(Object|Resolve|Replace|ObjectNoData)|constructor|Main|Awake|Start|\w*Update|On[A-Z]\w*|log|logger|LOG|LOGGER)$/;

function unusedPrivates(source: SourceFile): Named[] {
  const { isPrivate } = source.facts.checks;
  if (!isPrivate) return [];
  const counts = tally(usableText(source).match(/\w+/g) ?? []);
  return source.declarations
    .filter(
      (each) => counts.get(each.name) === 1 && each.kind !== "type" && !each.local && !calledByName.test(each.name),
    )
    .filter((each) => isPrivate(each) && !each.isConstructor && !isTakenUp(each) && !isBroken(each))
    .map(({ name, line, kind }) => ({
      ...lineSpan(source.path, line),
      name,
      title: `The ${kind} \`${name}\` is never used`,
    }));
}
