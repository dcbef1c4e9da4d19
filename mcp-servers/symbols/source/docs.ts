import { countLeading } from "../../../util/index.js";
import type { Declaration } from "./declarations.js";
import { anyLetters } from "./letters.js";
import type { Range } from "./parts.js";

const annotations = /@[\w.]+(<[^()\n]*>)?(\((\((\([^()]*\)|[^()])*\)|[^()])*\))?|#?\[.*\]/g;
const longestGap = 1000;

/** The comments above a declaration, with only annotations and its modifiers between: one block, or a run of lines. */
function docComments({ file, start }: Declaration): Range[] {
  const { comments, code, text } = file;
  const found: Range[] = [];
  for (let index = countLeading(comments, ({ end }) => end <= start) - 1; index >= 0; index--) {
    const comment = comments[index] as Range;
    const next = found[0]?.start ?? start;
    if (next - comment.end > longestGap) break;
    const gap = code.slice(comment.end, next).replace(annotations, "");
    const trailsCode = file.lineAt(comment.start) < file.lineAt(next) && file.codeBefore(comment.start).trim();
    if (trailsCode) continue;
    if (!/^\s*[^\n;{}()=]*$/.test(gap) || (found.length && areParted(text, comment, next))) break;
    found.unshift(comment);
    if (text.startsWith("/*", comment.start)) break;
  }
  return found;
}

/** Whether a blank line stands between a comment, which may hold its line end, and an offset. */
const areParted = (text: string, { end }: Range, next: number) => /\n\s*\n/.test(text.slice(end - 1, next));

/** The first line of a declaration's doc comment, if that stands right above it. Else its own first line. */
export function docStart(declaration: Declaration): number {
  const { file, start } = declaration;
  const comments = docComments(declaration);
  const [first, last] = [comments[0], comments.at(-1)];
  return file.lineAt(first && last && !areParted(file.text, last, start) ? first.start : start);
}

/** Only the nearest: those above it may be old code that was commented out, with a doc of its own. */
export function commentAbove(declaration: Declaration): string {
  const comment = docComments(declaration).at(-1);
  return comment ? declaration.file.text.slice(comment.start, comment.end) : "";
}

/** The inside of a pair of braces that holds others, down to this depth. */
const inBraces = (depth: number): string => (depth ? String.raw`(?:[^{}]|\{${inBraces(depth - 1)}\})*` : "[^{}]*");

/** As Javadoc, JSDoc, Doxygen, Sphinx and XML docs write it. */
const parameterTags = [
  /<param name="(?<name>\w+)"/,
  /:param (?<name>\w+):/,
  String.raw`[@\\]param\s+\{(?<type>${inBraces(3)})\}[ \t]+(?<bracket>\[?)(?<name>[\w$]+)(?![\w$.[])`,
  /[@\\]param[ \t]+(?<name>[a-z]\w*)(?=\s|$)/,
].map((tag) => anyLetters(tag));

/** The parameters that a doc comment describes, each with the offset of its tag. */
export function parametersIn(doc: string, { file }: Declaration) {
  const { parameterTag } = file.facts.checks;
  return (parameterTag ? [parameterTag] : parameterTags).flatMap((tag) =>
    Array.from(doc.matchAll(new RegExp(tag, "g")), ({ groups: { name = "", type, bracket } = {}, index }) => ({
      name,
      type,
      optional: !!bracket || !!type?.endsWith("="),
      at: index,
    })),
  );
}

/** From `@param {Cart} cart` or `@param Cart $cart`. Undefined where no type is given. */
export function documentedParameter(scope: Declaration, name: string) {
  const sign = scope.file.facts.variableSign ?? "";
  return parametersIn(commentAbove(scope), scope).find((one) => one.type !== undefined && sign + one.name === name);
}
