import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";
import { clip } from "../util/index.js";

/** No tool writes anything, or reaches beyond the repository. */
export const annotations = { readOnlyHint: true, openWorldHint: false };

/** One read-only tool: its schemas and its handler. A thrown error reaches the caller as an error result. */
export interface Tool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  /** Set if the model may call it: a sample of the arguments that it gives, which is the tool's line in the prompt. */
  offer?: { sample: Record<string, string | number>; hint?: string; trustedOnly?: boolean };
  input: Input;
  output: Output;
  run(args: z.output<Input>, signal: AbortSignal): Promise<{ text: string; data: z.output<Output> }>;
}

export const defineTool = <Input extends z.ZodObject, Output extends z.ZodObject>(tool: Tool<Input, Output>) =>
  tool as unknown as Tool;

export const spanSchema = z.object({
  path: z.string(),
  fromLine: z.int(),
  toLine: z.int(),
  side: z.literal("base").optional(),
});

/** The lines that a tool's text displays. A model may cite only lines that it was shown. */
export const shownSchema = z.array(spanSchema);

const maxTextLength = 12_000;
export const maxLineLength = 240;

export const clipTo = (line: string, maxLength: number): string => clip(line, maxLength, "… [line cut]");

/** A line of code as a tool shows it. */
export const clipLine = (line: string): string => clipTo(line, maxLineLength);

/** The part of a long line that holds a word, with a little of what leads up to it. */
export function clipAround(line: string, word: string, maxLength: number): string {
  const start = Math.max(0, Math.min(line.indexOf(word) - Math.floor(maxLength / 4), line.length - maxLength));
  const end = start + maxLength;
  return `${start ? "…" : ""}${line.slice(start, end)}${end < line.length ? "…" : ""}`;
}

/** The last guard on size. Tools cut their own results sooner, at a sensible place. */
export const capText = (text: string): string => clip(text, maxTextLength, "\n[cut: ask for less]");

export function createServer(name: string, version: string, tools: Tool[]): McpServer {
  const server = new McpServer({ name, version });
  for (const { name, description, input, output, run } of tools) {
    server.registerTool(
      name,
      { description, inputSchema: input, outputSchema: output, annotations },
      async (args, { signal }) => {
        const { text, data } = await run(args, signal);
        return { content: [{ type: "text", text: capText(text) }], structuredContent: data };
      },
    );
  }
  return server;
}
