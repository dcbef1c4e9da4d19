import { lineSpan } from "../../../policies/index.js";
import { type Declaration, inCapitals, type SourceFile, wordsOf } from "../../symbols/index.js";
import { neighboursOf, workspaceOf } from "../changed-code.js";
import { eachSource, freshLines, type Remark, ruleCheck } from "../rule-check.js";
import type { CheckContext } from "../types.js";

const minSiblings = 4;
const minShare = 0.9;

/** The first letter is left out of it: in several languages it says who may see the name, or what it is. */
const styles = {
  UPPER_SNAKE_CASE: {
    shape: /^[A-Z][A-Z\d]*(_[A-Z\d]+)+$/,
    write: (name: string) => (name.includes("_") ? name.toUpperCase() : inCapitals(name)),
  },
  snake_case: { shape: /^[a-z][a-z\d]*(_[a-z\d]+)+$/, write: (name: string) => wordsOf(name).join("_") },
  camelCase: {
    shape: /^(?=.*[a-z])[A-Za-z][a-z\d]*([A-Z][a-z\d]*)+$/,
    write: (name: string) => name.replace(/(?<=.)_+(.)/g, (_, letter) => letter.toUpperCase()),
  },
};
type Style = keyof typeof styles | "mixed";

/** A new name, and the style that its siblings have and it lacks. */
interface Odd {
  declaration: Declaration;
  style: keyof typeof styles;
  siblings: Declaration[];
}

export const casing = ruleCheck(
  {
    id: "odd-casing",
    title: "A name is cased unlike its siblings",
    category: "maintainability",
    severity: "low",
    rationale: "People guess names from the pattern of the others, and a new name is cheapest to change now.",
    remedy: "Rename it to match.",
  },
  eachSource(async (source, file, context) => {
    const fresh = freshLines(context.change, file);
    const named = source.declarations.filter(isOwnChoice);
    const added = named.filter(({ line }) => fresh.has(line));
    if (!added.length) return [];
    const known = named.filter(({ line }) => !fresh.has(line));
    const baseText = (await context.change.base.read(file.oldPath)) ?? "";
    const odd: Odd[] = [];
    for (const declaration of added.filter(({ name }) => !baseText.includes(name))) {
      const isSibling = (other: Declaration) => groupOf(other) === groupOf(declaration);
      const siblings = known.filter(isSibling);
      if (siblings.length < minSiblings && isUnusual(declaration)) {
        const beside = (await neighbourSources(context, file.path)).flatMap(({ declarations }) => declarations);
        siblings.push(...beside.filter(isOwnChoice).filter(isSibling));
      }
      const style = habitOf(siblings);
      if (style && style !== styleOf(declaration.name) && !isFollowed(declaration, siblings))
        odd.push({ declaration, style, siblings });
    }
    const [first, ...others] = odd;
    return first ? [remark(first, others)] : [];
  }),
);

function styleOf(name: string): Style | undefined {
  const bare = name.replace(/^[_#$]+|[_?!=]+$/g, "");
  const style = Object.entries(styles).find(([, { shape }]) => shape.test(bare))?.[0] as Style | undefined;
  // `2x2` and `v2` are written so in any style.
  return style ?? (bare.includes("_") && /[a-z]{2}/.test(bare) && /[A-Z]/.test(bare) ? "mixed" : undefined);
}

/** A field often mirrors a wire format, and an override or a foreign function has its name from elsewhere. */
function isOwnChoice(declaration: Declaration): boolean {
  const { name, kind, local, file, parent } = declaration;
  if (
    !styleOf(name) ||
    local ||
    kind === "field" ||
    kind === "type" ||
    parent?.kind === "variable" ||
    parent?.kind === "constant"
  )
    return false;
  // A function in capitals is named after an acronym or an outside operation.
  if (kind === "function" && styleOf(name) === "UPPER_SNAKE_CASE") return false;
  return (
    !declaration.isConstructor &&
    (file.facts.checks.naming.hasStyle?.(declaration) ?? true) &&
    !/@|\[|override|extern|native/.test(declaration.prefix)
  );
}

function groupOf({ kind, syntax, prefix, file }: Declaration): string {
  return [
    kind === "function",
    file.facts.checks.naming.byVisibility && /public/.test(prefix),
    kind !== "function" && /\b(const|static final)\b/.test(prefix),
    syntax,
  ].join();
}

/** Neighbours are parsed only for a name that its language's users would not write anyway. */
function isUnusual({ name, file, kind }: Declaration): boolean {
  const usual = kind === "function" ? file.facts.checks.naming.functions : "snake_case";
  return styleOf(name) !== usual && (kind === "function" || styleOf(name) === "mixed");
}

function habitOf(siblings: Declaration[]): keyof typeof styles | undefined {
  if (siblings.length < minSiblings) return undefined;
  const share = (style: string) => siblings.filter(({ name }) => styleOf(name) === style).length / siblings.length;
  return (Object.keys(styles) as (keyof typeof styles)[]).find((style) => share(style) >= minShare);
}

/** A family of names with the same first word may have a style of its own, as `visit_Call` and `visit_Name` do. */
const isFollowed = ({ name }: Declaration, siblings: Declaration[]) =>
  siblings.some((other) => styleOf(other.name) === styleOf(name) && wordsOf(other.name)[0] === wordsOf(name)[0]);

function remark({ declaration: own, style, siblings }: Odd, alsoOdd: Odd[]): Remark {
  const others = alsoOdd.map(({ declaration }) => declaration);
  const distance = ({ file, line }: Declaration) => (file === own.file ? Math.abs(line - own.line) : 1e9);
  const nearest = siblings.filter(({ name }) => styleOf(name) === style).sort((a, b) => distance(a) - distance(b));
  const more = others.length
    ? `, and so ${others.length > 1 ? `are ${others.length} more new names` : `is \`${others[0]?.name}\``}`
    : "";
  return {
    ...lineSpan(own.file.path, own.line),
    title: `\`${own.name}\` is cased unlike its siblings, such as \`${nearest[0]?.name}\`${more}`,
    fix: `Rename it to \`${styles[style].write(own.name)}\`.`,
    evidence: [...nearest.slice(0, 2), ...others].map(({ file, line }) => lineSpan(file.path, line)),
  };
}

/** The files beside this one that the change left alone, so their lines are the same in base and head. */
async function neighbourSources(context: CheckContext, path: string): Promise<SourceFile[]> {
  const changed = new Set(context.change.files.map(({ oldPath }) => oldPath));
  const paths = (await neighboursOf(context, path, 4)).filter((other) => !changed.has(other));
  return workspaceOf(context).files(paths);
}
