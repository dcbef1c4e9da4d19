import type { Message } from "./types.js";

export const thoughtStart = "<think>";
export const thoughtEnd = "</think>";
/** The tags that models put around their thoughts, as alternatives of a pattern. */
export const thoughtTags = "think|thinking|seed:think";

export interface Turn extends Message {
  role: Exclude<Message["role"], "tool">;
}

/**
 * Tool messages become a user turn in Qwen's own markup. Its template renders that exactly as it does a tool
 * message, and templates and servers that know no tool role accept it too.
 */
export function toTurns(messages: Message[], defuse: (text: string) => string): Turn[] {
  const turns: Turn[] = [];
  for (const [index, { role, content }] of messages.entries()) {
    if (role === "tool") {
      const earlier = messages[index - 1]?.role === "tool" ? `${turns.pop()?.content}\n` : "";
      turns.push({ role: "user", content: `${earlier}<tool_response>\n${defuse(content).trim()}\n</tool_response>` });
    } else turns.push({ role, content: defuse(content) });
  }
  return turns;
}

export const contentOf = (messages: Message[]): string => messages.map(({ content }) => content).join("\n");
