import type { Declaration } from "./declarations.js";
import { anyLetters } from "./letters.js";
import { holds } from "./parts.js";

/** The first line of the comments and annotations that stand right above a declaration. Else its own first line. */
export function docStart({ file, start }: Declaration): number {
  let line = file.lineAt(start);
  while (line > 1) {
    const at = file.startOfLine(line - 1);
    const comment = file.comments.find((range) => holds(range, at));
    if (comment && file.text.startsWith("/*", comment.start)) return file.lineAt(comment.start);
    if (!comment && !/^(@|#?\[)/.test(file.text.slice(at, at + 2))) break;
    line--;
  }
  return line;
}

/** The text of those comments, and of any before it on its own line. */
export function commentAbove(declaration: Declaration): string {
  const { file, start } = declaration;
  const comments = file.commentsIn({ start: file.rangeOfLine(docStart(declaration)).start, end: start });
  return comments.map((comment) => file.text.slice(comment.start, comment.end)).join("\n");
}

/** As Javadoc, JSDoc, Doxygen, Sphinx and XML docs write it. */
const parameterTags = [
  /<param name="(?<name>\w+)"/,
  /:param (?<name>\w+):/,
  /[@\\]param\s+\{(?<type>[^@]*?)\}\s+(?<bracket>\[?)(?<name>[\w$]+)(?![\w$.[])/,
  /[@\\]param\s+(?<name>[a-z]\w*)(?=\s|$)/,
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
