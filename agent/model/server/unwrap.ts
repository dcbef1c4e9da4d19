// A server that has no parser for the model's markup, or ignores the schema, wraps a reply that is otherwise right.
import { escapeBareQuotes, isJson } from "../quotes.js";
import { thoughtTags } from "../turns.js";

/** Each matches from the start of the text to the end of the thoughts, or of the text while they go on. */
const thoughts = [
  new RegExp(String.raw`^\s*<(${thoughtTags})>.*?(</\1>\s*|$)`, "s"),
  /^\s*\[THINK\].*?(\[\/THINK\]\s*|$)/s,
  // Gemma's channel, and gpt-oss's.
  /^\s*<\|channel>thought.*?(<channel\|>\s*|$)/s,
  /^\s*(?=<\|(channel|start)\|>).*?(<\|channel\|>final.*?<\|message\|>|$)/s,
  // The chat template opened the block. A JSON string that quotes the tag has no line break beside it.
  /^(.*?(\n<\/think>|<\/think>\n)|[^{`].*?<\/think>(?=\s*\{))\s*/s,
];

export function withoutThoughts(written: string): string {
  const pattern = thoughts.find((candidate) => candidate.test(written));
  return pattern ? written.replace(pattern, "").replace(/<\|(return|end)\|>\s*$/, "") : written;
}

const objectStart = /\{\s*"/;
const leadingObject = new RegExp(String.raw`^\s*${objectStart.source}`);

export const startsAsObject = (text: string): boolean => leadingObject.test(text);

/** What may turn out to be the JSON in a reply that is still being written. */
export const jsonSoFar = (text: string): string => (/^\s*[["\d-]/.test(text) ? text : text.replace(/^[^{]*/, ""));

/** The JSON in a fence or between sentences. Undefined also when there are two answers, of which either may be meant. */
export function jsonIn(text: string): string | undefined {
  const whole = escapeBareQuotes(text);
  if (isJson(whole)) return whole;
  let found: string | undefined;
  for (let rest = text; objectStart.test(rest); ) {
    rest = rest.slice(rest.search(objectStart));
    const object = firstObject(escapeBareQuotes(rest));
    if (!object || !isJson(object) || (found && found !== object)) return undefined;
    found = object;
    // Escaping moves characters, but adds no brace.
    rest = rest
      .split("}")
      .slice(object.split("}").length - 1)
      .join("}");
  }
  return found;
}

function firstObject(json: string): string | undefined {
  let depth = 0;
  for (const { 0: token, index } of json.matchAll(/"(?:[^"\\]|\\.)*"|[{}]/gs)) {
    if (token === "{") depth++;
    if (token === "}" && --depth === 0) return json.slice(0, index + 1);
  }
  return undefined;
}
