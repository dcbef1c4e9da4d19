import { z } from "zod";
import type { Change } from "../../mcp-servers/repo/index.js";
import { prose } from "../model/index.js";
import { prompt } from "../prompt.js";
import { type Reader, Transcript } from "./transcript.js";

const longestDescription = 1200;

export const asDescribed = z.enum(["yes", "no", "unclear"]);

export function intentText({ title, description }: Pick<Change, "title" | "description">): string {
  const rest =
    description.length > longestDescription ? `${description.slice(0, longestDescription)} [cut]` : description;
  return `Description: ${`${title.slice(0, 200)}\n${rest}`.trim() || "none"}`;
}

/** No unit of a larger change can tell whether something promised is missing, so their summaries are asked. */
export async function askIntent(reader: Reader, change: Change, summaries: string[]) {
  const parts = summaries.map((summary) => `- ${summary}`).join("\n");
  const longest = reader.info.contextSize;
  const { answer } = await new Transcript(reader).ask({
    text: prompt("intent", {
      intent: intentText(change),
      parts: parts.length > longest ? `${parts.slice(0, longest)} [cut]` : parts,
    }),
    schema: z.strictObject({ summary: prose(400), asDescribed }),
    maxTokens: 400,
  });
  return answer;
}
