import type { Declaration } from "../source/declarations.js";
import { callAfter } from "../source/expressions.js";
import type { Occurrence } from "./occurrences.js";

const keywords =
  /^(if|elif|for|foreach|while|switch|when|match|catch|return|await|async|function|func|fn|fun|sizeof|typeof|nameof|using|lock|synchronized|super|this|base|new|in|not|and|or|else|try|finally|do|let|const|var|yield|throw|assert|defined|lambda|Some|Ok|Err)$/;

/** The calls in a function's body, the first of each name and receiver. */
export function callsIn(declaration: Declaration): Occurrence[] {
  const { file, headerEnd, end: bodyEnd } = declaration;

  const word = file.facts.bareCalls ? /(?<![\w@:$])[a-z_]\w*[?!]?/g : /[\p{L}_$][\p{L}\p{N}_$]*/gu;
  const calls = new Map<string, Occurrence>();
  for (const { 0: name, index } of file.code.slice(headerEnd, bodyEnd).matchAll(word)) {
    const at = headerEnd + index;
    const end = at + name.length;
    const call = keywords.test(name) || file.declaresAt(at) ? undefined : callAfter(file, end);
    const receiver = /\w*\)?(\.|->|::)$/.exec(file.codeBefore(at, 40))?.[0] ?? "";
    if (!call || calls.has(receiver + name) || (call.end === end && !receiver && !call.block)) continue;
    calls.set(receiver + name, { file, name, at, end, line: file.lineAt(at), call });
  }
  return [...calls.values()];
}
