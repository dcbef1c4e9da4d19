import { tokensOf } from "../conversation/index.js";
import type { Message } from "../model/index.js";
import type { Note, Turn } from "./types.js";

export const messagesOf = (turns: Turn[]): Message[] => turns.flatMap(({ messages }) => messages);

export const questionLine = (question: string): string => `Question: ${question}`;

/** What was asked and answered, without the code that was read for it. */
export const wordsOnly = ({ question, answer }: Turn): Turn => ({
  question,
  answer,
  messages: [
    { role: "tool", content: questionLine(question) },
    { role: "assistant", content: answer },
  ],
  shown: [],
});

/** Old code goes before old words do, and the oldest of each goes first. */
export function trimmed(turns: Turn[], tokens: number): Turn[] {
  const kept = [...turns];
  const isOver = () => tokensOf(messagesOf(kept)) > tokens;
  for (const [index, turn] of turns.entries()) if (isOver()) kept[index] = wordsOnly(turn);
  while (kept.length && isOver()) kept.shift();
  return kept;
}

/** A note starts with `Heading:`. It has been sent if it is the latest thing said under that heading. */
export function unsent(notes: Note[], turns: Turn[]): Note[] {
  const past = turns.map(({ messages }) => `\n${messages[0]?.content}`).join("");
  return notes.filter(({ text }) => !past.startsWith(`\n${text}\n`, past.lastIndexOf(`\n${text.split(":")[0]}:`)));
}
