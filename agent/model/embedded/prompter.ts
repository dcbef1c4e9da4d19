import { randomUUID } from "node:crypto";
import { Template } from "@huggingface/jinja";
import type { LlamaModel, Token } from "node-llama-cpp";
import { escapeRegex } from "../../../util/index.js";
import { thoughtEnd, thoughtStart, toTurns } from "../turns.js";
import type { Message } from "../types.js";

export type Prompter = ReturnType<typeof createPrompter>;

/** The parts of a prompt whose last turn has thoughts. */
export interface ThoughtBlock {
  /** Up to the tag that opens the block. The same prompt without thoughts starts so too. */
  before: Token[];
  opening: Token[];
  /** From the closing tag on. */
  closing: Token[];
}

/**
 * Turns messages into tokens with the model's own chat template, thinking off. Where a message holds the text of a
 * special token, the tokenizer is made to break inside it: it stays plain text, and nothing is added to it.
 */
export function createPrompter(model: LlamaModel) {
  const { chat_template: source = "", ggml } = model.fileInfo.metadata.tokenizer;
  const template = new Template(source);
  const specials = ggml.tokens.filter((text, id) => {
    if (!/^[<[]./.test(text)) return false;
    const { control, userDefined, unknown } = model.getTokenAttributes(id as Token);
    return control || userDefined || unknown;
  });
  const alternatives = specials.map(escapeRegex);
  const specialStart = new RegExp(`(?=${alternatives.join("|") || "$"}).`, "g");
  const gap = randomUUID();
  const defuse = (text: string) => text.replace(specialStart, `$&${gap}`);
  const tokenize = (text: string) =>
    text.split(gap).flatMap((piece, index) => model.tokenize(piece, true, index ? "trimLeadingSpace" : undefined));

  function render(messages: Message[]): Token[] {
    const { bos, bosString, eosString, shouldPrependBosToken } = model.tokens;
    const text = template.render({
      messages: toTurns(messages, defuse),
      add_generation_prompt: true,
      enable_thinking: false,
      bos_token: bosString ?? "",
      eos_token: eosString ?? "",
    });
    // Some templates open a block of thoughts whatever they are told.
    const tokens = tokenize(text.trimEnd().endsWith(thoughtStart) ? `${text}\n${thoughtEnd}\n\n` : text);
    return shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  }

  /**
   * Opens the empty block at the end of a rendered prompt, if it has one. Asking the template for thinking would, in
   * some, change the system message and so the whole prefix. The first word keeps the model from closing it at once.
   */
  function thoughtBlock(prompt: Token[]): ThoughtBlock | undefined {
    const [start, end] = [thoughtStart, thoughtEnd].map((tag) =>
      prompt.findLastIndex((token) => ggml.tokens[token] === tag),
    ) as [number, number];
    if (start < 0 || end < start || model.detokenize(prompt.slice(end + 1), true).trim()) return undefined;
    return { before: prompt.slice(0, start + 1), opening: tokenize("\nOkay"), closing: prompt.slice(end) };
  }

  return {
    count: (text: string): number => tokenize(defuse(text)).length,
    render,
    thoughtBlock,
    canThink: (): boolean => thoughtBlock(render([{ role: "user", content: "?" }])) !== undefined,
  };
}
