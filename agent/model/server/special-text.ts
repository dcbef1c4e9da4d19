/**
 * A server looks for special tokens in the whole rendered prompt, so reviewed code could end the user's turn and
 * speak as the system. An invisible character after the first bracket keeps such text from matching.
 */
const joiner = "\u2060";
const special = /<[|｜][^\s<>]{1,40}>|<\/?(think|tool_call|tool_response|start_of_turn|end_of_turn)>|\[\/?INST\]/g;

/** Going through UTF-8 also replaces half of a surrogate pair, for which a server would refuse the whole request. */
export const defuse = (text: string): string =>
  String(Buffer.from(text)).replace(special, (found) => found[0] + joiner + found.slice(1));

/** So that a reply which quotes such code matches the file. */
export const restore = (text: string): string => text.replace(/(?<=^|[<[])\u2060/g, "");
