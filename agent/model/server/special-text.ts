import { thoughtTags } from "../turns.js";

/**
 * A server looks for special tokens in the whole rendered prompt, so reviewed code could end the user's turn and
 * speak as the system. An invisible character after the first bracket keeps such text from matching.
 */
const joiner = "\u2060";
/** A server does not list its vocabulary, so these are the forms of the known families. */
const forms = [
  /<[|｜][^\s<>]{1,40}>|<\w{1,40}\|>/,
  new RegExp(
    String.raw`</?(${thoughtTags}|s|bos|eos|seed:\w{1,40}|tool_call|tool_response|start_of_turn|end_of_turn)>`,
  ),
  /\[\/?(INST|THINK|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_CALLS|TOOL_RESULTS)\]/,
];
const special = new RegExp(forms.map(({ source }) => source).join("|"), "g");

/** Going through UTF-8 also replaces half of a surrogate pair, for which a server would refuse the whole request. */
export const defuse = (text: string): string =>
  String(Buffer.from(text)).replace(special, (found) => found[0] + joiner + found.slice(1));

/** So that a reply which quotes such code matches the file. */
export const restore = (text: string): string => text.replace(/(?<=^|[<[])\u2060/g, "");
