import { addedLines, type ChangedFile } from "../../repo/index.js";
import { blank, quotedBy, type Range, type SourceFile, unpairedBrackets } from "../../symbols/index.js";
import { grammarErrors } from "../grammar-errors.js";

export interface Fault {
  line: number;
  cause: string;
}

/**
 * Our grammars are older than their languages, so that one objects proves nothing. Only two faults are told here, which
 * no new syntax can explain: a bracket without a partner, and a statement that lacks its semicolon.
 */
export function codeFault(source: SourceFile, file: ChangedFile): Fault | undefined {
  const { syntaxFaults } = source.facts.checks;
  const errors = grammarErrors(source);
  if (!errors.length || mayMisreadText(source, file, errors)) return undefined;
  const bracket = syntaxFaults.includes("bracket") && unmatchedBracket(source, source.code);
  if (bracket) return unmatchedBracket(source, withoutPlainText(source.text)) && bracket;
  if (!syntaxFaults.includes("semicolon")) return undefined;
  const end = errors.find((error) => lacksSemicolon(source, error))?.end;
  return end === undefined ? undefined : { line: source.lineAt(end), cause: "`;` is missing" };
}

/** Raw strings, text blocks, heredocs and strings with code in them: the forms to which languages keep adding. */
const unusualLiteral = /"""|<<<?[-~]?['"]?[A-Z]|(?:[$@#]|\b(?:[bc]?r|(?:u8|[uUL])?R)|\w\.)"|\$\{[^}]*"/;

/** Brackets need not pair across conditional code, and those in a string that the grammar misread are not real. */
function mayMisreadText(source: SourceFile, file: ChangedFile, errors: Range[]): boolean {
  const conditional = file.status === "added" ? /^\s*#\s*if(?!ndef \w+\n#define)/m : /^\s*#\s*(else|elif)/m;
  if (conditional.test(source.code)) return true;
  const withoutMessages = (text: string) => text.replace(/(?<=[\s(,=[])"(?!")(\\.|[^"\\$])*"/g, "");
  // An edit inside an old string of such a form can trip the grammar too.
  const lines = [...addedLines(file), ...errors.map(({ start }) => source.lineAt(start))];
  return (
    /\$+"""/.test(source.text) || lines.some((line) => unusualLiteral.test(withoutMessages(source.textOfLines(line))))
  );
}

const plainText = new RegExp(`${quotedBy('"')}|${/'(\\.|[^'\\\n])'|`[^`]*`|\/\/.*|\/\*[\s\S]*?\*\//.source}`, "g");

/** A second opinion on what is text, which needs no grammar. */
const withoutPlainText = (text: string) => text.replace(plainText, blank);

function unmatchedBracket(source: SourceFile, code: string): Fault | undefined {
  const statements = code.replace(/^\s*#\s*(define|region|endregion|error|warning|pragma)(?:.*\\\n)*.*/gm, blank);
  const left = unpairedBrackets(statements);
  const closing = left.find(([sign]) => ")]}".includes(sign));
  const open = left.findLast(({ index }) => !closing || index < closing.index);
  // A brace opens far from the fault, and any other bracket near it.
  const blamed = open?.[0] === "{" ? (closing ?? open) : (open ?? closing);
  return blamed && { line: source.lineAt(blamed.index), cause: `\`${blamed[0]}\` has no partner` };
}

/** A plain call or assignment that the end of its block, or the next statement, follows. */
function lacksSemicolon({ code }: SourceFile, { start, end }: Range): boolean {
  const before = code.slice(Math.max(0, end - 500), end);
  const isStatement =
    /([;{}]|<\?php)\s*(return [^;{}\n]+|[\w$.<>[\] -]+ = [^;{}\n]+|[\w$][\w$.>:-]*\([^;{}\n]*\))$/.test(before);
  const isMissing = start === end || /^[\w.]+\(.*\)$/.test(code.slice(start, end));
  return isMissing && isStatement && /^(\s*\}|[ \t]*\n\s*[\w$])/.test(code.slice(end, end + 500));
}
