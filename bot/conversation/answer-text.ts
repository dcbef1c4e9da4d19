import { codeBlock, inertMarkdown } from "../../agent/report/index.js";

const longestAnswer = 8000;

/** A model's Markdown with its lines, lists and code blocks kept, and nothing else left that a forge would act on. */
export function inertAnswer(markdown: string): string {
  const line = (text: string) => {
    const [, bullet = "", rest = ""] = /^\s*([-*] |\d{1,3}\. )?(.*)/s.exec(text) ?? [];
    return bullet + inertMarkdown(rest.replace(/\*\*(.+?)\*\*/g, "$1"));
  };
  return markdown
    .slice(0, longestAnswer)
    .split(/^[ \t]*`{3,}[^`\n]*$/m)
    .map((part, index) =>
      index % 2 ? codeBlock(part.replace(/^\n|\n$/g, "")) : part.split("\n").map(line).join("\n").trim(),
    )
    .filter(Boolean)
    .join("\n\n");
}
