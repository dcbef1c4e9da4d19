import { checkCases } from "../check.js";
import type { Message } from "../types.js";

/** For a scripted model or server: the passing answer if these messages are the first-use check, else undefined. */
export function checkAnswer(messages: Pick<Message, "content">[]): Record<string, string> | undefined {
  const isCheck = checkCases.every(({ name, code }) => messages[0]?.content.includes(name + code));
  return isCheck ? Object.fromEntries(checkCases.map(({ name, verdict }) => [name, verdict])) : undefined;
}
