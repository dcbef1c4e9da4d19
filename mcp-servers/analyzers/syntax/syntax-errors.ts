import { lineSpan } from "../../../policies/index.js";
import { isLfsPointer, lineAt } from "../../../util/index.js";
import { type Change, type ChangedFile, isMasked, pathOn, splitLines } from "../../repo/index.js";
import type { Side } from "../../symbols/index.js";
import { quotedBy } from "../../symbols/index.js";
import { isWhole } from "../changed-code.js";
import { jsonErrors, yamlDocuments, yamlFile } from "../data-formats.js";
import { linterFor } from "../lint/linters.js";
import type { Remark } from "../rule-check.js";
import { eachFile, ruleCheck } from "../rule-check.js";
import type { CheckContext } from "../types.js";
import { codeFault, type Fault } from "./code-faults.js";
import { conflictMarker } from "./conflict-markers.js";
import { awaitsValues, isTemplate } from "./templates.js";

export const checkedRoles: ChangedFile["role"][] = ["source"];

export const syntaxErrors = ruleCheck(
  {
    id: "syntax-error",
    title: "A file no longer parses",
    category: "defect",
    severity: "high",
    rationale: "The file cannot be compiled or loaded.",
    remedy: "Correct the syntax at or just before this line.",
  },
  eachFile(checkedRoles, async (file, context) => {
    // A linter has the language's real parser.
    if (!isWhole(context, file) || linterFor(file.path)) return [];
    const fault = await newFault(file, context.change, (side) => faultIn(file, side, context));
    return fault ? [faultAt(file.path, fault)] : [];
  }),
);

/** A parser's message, to follow a colon. An acronym keeps its capital. */
const asClause = (message: string) =>
  message.replace(/^[A-Z](?![A-Z])/, (letter) => letter.toLowerCase()).replace(/\.$/, "");

export const faultAt = (path: string, { line, cause }: Fault): Remark => ({
  ...lineSpan(path, line),
  title: `The file does not parse: ${asClause(cause)}`,
});

export const atLine = (text: string, found?: { offset: number; cause: string }): Fault | undefined =>
  found && { line: lineAt(text.trimEnd(), found.offset), cause: found.cause };

/** Whether a file that does not parse at this line is not meant to, or has a finding of its own: a conflict. */
export function isExcused(path: string, text: string, line: number): boolean {
  const faulty = splitLines(text)[line - 1] ?? "";
  const isSpecimen = /(^|[/_.-])(invalid|malformed|broken|corrupt(ed)?)[/_.-]/i.test(path);
  const isStandIn = isMasked(faulty) || isLfsPointer(text);
  return isSpecimen || isStandIn || conflictMarker.test(text) || isTemplate(path, text) || awaitsValues(text, faulty);
}

/** The fault that `read` finds in head, unless it is excused, or base had one too. */
export async function newFault(file: ChangedFile, change: Change, read: (side: Side) => Promise<Fault | undefined>) {
  const fault = await read("head");
  if (!fault || isExcused(file.path, (await change.head.read(file.path)) ?? "", fault.line)) return undefined;
  return file.status !== "added" && (await read("base")) ? undefined : fault;
}

async function faultIn(file: ChangedFile, side: Side, { change, symbols }: CheckContext): Promise<Fault | undefined> {
  const path = pathOn(file, side);
  const source = await symbols.file(path, side);
  if (source) return codeFault(source, file);
  const read = dataReaderFor(path);
  const text = (read && (await change[side].read(path))) ?? "";
  return atLine(text, read?.(text, path));
}

const dataReaderFor = (path: string) =>
  /\.json$/i.test(path) ? jsonFault : yamlFile.test(path) ? yamlFault : undefined;

/** Whether this check finds a fault in a file of data. */
export const isFaultyData = ({ path, role }: ChangedFile, text: string): boolean =>
  checkedRoles.includes(role) && !!dataReaderFor(path)?.(text, path);

/** Many tools take comments and trailing commas in their JSON, so neither is a fault. */
function jsonFault(text: string, path: string) {
  const [error] = jsonErrors(text, { allowTrailingComma: true, allowEmptyContent: true });
  if (!error) return undefined;
  const [before, rest] = [text.slice(0, error.offset), text.slice(error.offset)];
  // One value after another, what Python writes for numbers, or the comments of Salt and Logstash.
  const isOtherFormat = (/[}\]]\n+$/.test(before) && /^[{[]/.test(rest)) || /^(NaN|-?Infinity|#)/.test(rest);
  // Renovate and Babel read JSON5, and Azure's templates may break a string over lines.
  const hasLaxReader = /(^|\/)\.?(renovate|babel)[\w.]*$/.test(path) || /deploymentTemplate\.json/i.test(text);
  return isOtherFormat || hasLaxReader ? undefined : error;
}

export function yamlFault(text: string) {
  const [error] = yamlDocuments(text).flatMap((each) => each.errors);
  if (!error || /Comments must be separated/.test(error.message)) return undefined;
  // Most parsers accept a bracket or quote whose later lines are not indented, though the standard does not.
  const [, quote, bracket] = /Missing closing (.)|sufficiently indented and end with a (.)/.exec(error.message) ?? [];
  const rest = text.slice(error.pos[0]);
  if (quote ? closesQuote(rest, quote) : bracket && closesBracket(rest)) return undefined;
  // A tag or an alias can be one that the reader, or a file that includes this one, supplies.
  if (/TAG|ALIAS/.test(error.code)) return undefined;
  return { offset: error.pos[0], cause: error.message };
}

/** Whether the next such quote ends a value, and does not begin another. */
function closesQuote(rest: string, quote: string): boolean {
  const [, after] = rest.replace(quote === '"' ? /\\./gs : /''/g, "").split(quote, 2);
  return after !== undefined && /^[ \t]*([\n#,\]}]|$)/.test(after);
}

const textOrBracket = new RegExp(String.raw`(?<!\w)(?:${quotedBy('"')}|'.*?')|(?<!\S)#.*|([[{])|([\]}])`, "g");

/** Brackets in strings and comments do not count. */
function closesBracket(rest: string): boolean {
  let depth = 1;
  for (const [, opens, closes] of rest.matchAll(textOrBracket)) {
    if (opens) depth++;
    if (closes && --depth === 0) return true;
  }
  return false;
}
