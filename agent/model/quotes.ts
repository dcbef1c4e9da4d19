import { parseJson } from "../../util/index.js";

/*
 * Models copy code such as `req["id"]` into a JSON string without escaping it. So a bare quote ends a string only
 * when JSON goes on after it. Any other opens a quotation, which the next quote closes. `Grammar` lets a model write
 * just that, and here it is made JSON.
 */

/**
 * The grammar lets a quotation open only after one of these, and perhaps a prefix as in `f"…"`. After anything else,
 * a model that was refused the JSON it wanted could stray into one.
 */
export const openers = " ([{=,:+<`";
export const prefixes = "fbr";
/** A quote before one of these ends the string. */
export const stringEnders = ",:}] ";
/** The same, as a class of characters holds them. */
export const endersInClass = stringEnders.replace("]", "\\]");
/** Yet in a call such as `split(",")`, one or two of these are quoted. */
export const separators = ",: ";

const separatorCall = String.raw`\("[${separators}]{1,2}"[),]`;
const quotation = String.raw`"(?![${endersInClass}\s]|$)(?:[^"\\]|\\[^"]|\\$)*(?:\\?"|$)`;
const string = new RegExp(String.raw`"((?:${separatorCall}|[^"\\]|\\.?|${quotation})*)("|$)`, "gs");

export const isJson = (text: string): boolean => parseJson(text) !== undefined;

/** Takes JSON, or the start of it. */
export function escapeBareQuotes(json: string): string {
  if (isJson(json)) return json;
  const escaped = (inside: string) => inside.replace(/\\.|"/gs, (found) => (found === '"' ? '\\"' : found));
  return json.replace(string, (_, inside, end) => `"${escaped(inside)}${end}`);
}

const undecided = new RegExp(String.raw`(?<=\()"[${separators}]{0,2}"?$|"$`);

/** Leaves off a last quote whose meaning the next characters will decide. */
export const settledPart = (json: string): string => json.replace(undecided, "");
