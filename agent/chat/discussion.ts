import { randomUUID } from "node:crypto";
import { z } from "zod";
import { type Change, maskSecrets } from "../../mcp-servers/repo/index.js";
import type { Span } from "../../policies/index.js";
import { clip, InputError } from "../../util/index.js";
import { type Call, Conversation, Meter, named, tokensOf, toolsPrompt } from "../conversation/index.js";
import { estimateTokens, failedWith, type Message, type Model } from "../model/index.js";
import { prompt } from "../prompt.js";
import type { OfferedTool, Tools } from "../tools/index.js";
import { offeredTo } from "../tools/offer.js";
import { checkCitations } from "./citations.js";
import { changeNote, filesNamedIn, fitting, withdrawnIn } from "./notes.js";
import { messagesOf, questionLine, trimmed, unsent } from "./turns.js";
import type { Answer, AskOptions, Note, Turn } from "./types.js";

export interface Topic {
  change: Change;
  tools: Tools;
  model: Model;
  /** Whether the model passed its check, and so may run scripts where runs are on. */
  trusted?: boolean;
  /** Where the change does not fit, the hunks at these places are shown first. */
  places?: Span[];
}

const steps = 3;
const callTokens = 250;
const scriptTokens = 900;
const longestReminder = 150;
/** Our own words around a question and its results. */
const promptTokens = 220;

/** In tokens. */
export const questionRoom = (context: number): number => Math.floor(context / 4);

const budgetsFor = (context: number, offered: OfferedTool[] = []) => ({
  context,
  change: Math.min(3000, context / 4),
  question: questionRoom(context),
  notes: Math.min(2000, context / 8),
  calls: offered.some(({ trustedOnly }) => trustedOnly) ? scriptTokens : callTokens,
  results: Math.min(3000, context / 6),
  answer: Math.min(700, Math.floor(context / 8)),
});

interface Opening {
  system: string;
  change: Note;
  /** None when there is no repository to look into. */
  offered: OfferedTool[];
  budgets: ReturnType<typeof budgetsFor>;
}

/** Questions about one change. Until the context fills, the conversation only grows, so each token is read once. */
export class Discussion {
  private readonly id = randomUUID();
  private opening: Opening | undefined;

  constructor(
    private readonly topic: Topic,
    public turns: Turn[] = [],
  ) {}

  /** A failure leaves the discussion as it was. After an abort, what was written until then stays in it. */
  async ask(words: string, options: AskOptions = {}): Promise<Answer> {
    this.opening ??= await this.open(options.signal);
    const { opening } = this;
    const question = maskSecrets(words.trim());
    const [size, most] = [estimateTokens(question), opening.budgets.question];
    if (size > most) throw new InputError(`that is about ${size} tokens, and this model has room for ${most}`);
    const meter = new Meter({ emit: (event) => event.type === "tool-call" && options.onEvent?.(event) });
    try {
      return await this.takeTurn(question, opening, meter, options);
    } catch (error) {
      // Sizes are estimates. When the engine's own count says no, half of the past may still fit.
      if (!(failedWith(error, "overflow") && this.turns.length)) throw error;
      this.trim(tokensOf(messagesOf(this.turns)) / 2, options);
      return this.takeTurn(question, opening, meter, options);
    }
  }

  private async open(signal?: AbortSignal): Promise<Opening> {
    const { change, tools, model, places, trusted } = this.topic;
    const { contextSize } = await model.info(signal);
    const note = await changeNote(change, tools, budgetsFor(contextSize).change, places);
    const offered = change.partial || !note.shown.length ? [] : offeredTo(tools, trusted);
    const about = offered.length ? toolsPrompt(offered) : "Only the diff is at hand, not its repository.";
    const system = prompt("chat", { tools: `\n${about}` });
    return { system, change: note, offered, budgets: budgetsFor(contextSize, offered) };
  }

  private async takeTurn(question: string, opening: Opening, meter: Meter, options: AskOptions): Promise<Answer> {
    const { change, model } = this.topic;
    const { system, budgets } = opening;
    const { signal, onEvent } = options;
    const needed = estimateTokens(question) + budgets.notes + budgets.calls + budgets.results + budgets.answer;
    const forPast = budgets.context - estimateTokens(system + opening.change.text) - promptTokens - needed;
    // Trimming costs the cached prefix, so it frees enough for several turns.
    if (this.turns.length && tokensOf(messagesOf(this.turns)) > forPast) this.trim(forPast / 2, options);

    // The change opens the first question, whichever that now is. Turns are kept without it.
    const lead = maskSecrets(`${opening.change.text}\n\n`);
    const past = messagesOf(this.turns).map(
      (message, index): Message => (index ? message : { role: "user", content: lead + message.content }),
    );
    const conversation = new Conversation({ model, meter, signal }, { system, past, id: this.id });
    const { seen } = conversation;
    seen.add([opening.change, ...this.turns].flatMap(({ shown }) => shown));
    const [spansBefore, messagesBefore] = [seen.spans.length, conversation.messages.length];
    const notes = fitting(unsent(options.notes ?? [], this.turns), budgets.notes, ({ text }) => estimateTokens(text));
    seen.add([...notes.flatMap(({ shown }) => shown), ...filesNamedIn(question, await change.head.list()).map(named)]);

    const first = (past.length ? "" : lead) + [...notes.map(({ text }) => text), questionLine(question)].join("\n");
    const { unread, warnings } = await this.lookAround(conversation, first, opening, meter);
    // A small model answers whatever it read last.
    const again = clip(question, longestReminder);
    const { answer: text, cut } = await conversation.say(
      `${unread}\n\n${prompt("chat-answer", { question: again })}`.trimStart(),
      {
        maxTokens: budgets.answer,
        onText: (piece) => onEvent?.({ type: "text", text: piece }),
      },
    );
    if (cut) warnings.push(cut === "stopped" ? "Stopped." : "The answer was cut off at its length limit.");
    const answer = cut === "stopped" ? `${text} [stopped]` : text;
    conversation.remember(answer);
    const messages = conversation.messages
      .slice(messagesBefore)
      .map(
        (message): Message =>
          message.role === "user" ? { role: "tool", content: message.content.slice(lead.length) } : message,
      );
    this.turns = [...this.turns, { question, answer, messages, shown: seen.spans.slice(spansBefore) }];

    const cited = await checkCitations(text, seen, change.head);
    return {
      text: text.trim(),
      quotes: cited.quotes,
      warnings: [...warnings, ...cited.warnings],
      usage: meter.usage,
      withdrawn: withdrawnIn(text, options.notes ?? []),
    };
  }

  /** Rounds of calls under the grammar. `unread` is the text that the model has still to read. */
  private async lookAround(conversation: Conversation, first: string, { offered, budgets }: Opening, meter: Meter) {
    const warnings: string[] = [];
    let unread = first;
    const room = () => budgets.context - conversation.tokens - estimateTokens(unread) - budgets.answer - promptTokens;
    async function turn({ text }: { text: string }, calls?: z.ZodType<Call[]>): Promise<Call[]> {
      unread = text;
      if (!calls || room() <= budgets.calls) return [];
      try {
        const question = {
          text: `${text}\n\n${prompt("chat-calls")}`,
          schema: z.object({ calls }),
          maxTokens: budgets.calls,
        };
        const { answer } = await conversation.ask(question);
        unread = "";
        return answer.calls;
      } catch (error) {
        if (!failedWith(error, "malformed", "cut-off")) throw error;
        warnings.push(`The model could not look further: ${error.message}.`);
        return [];
      }
    }
    await conversation.explore(
      { text: first, novel: true, cut: [], data: [] },
      {
        tools: meter.watch(this.topic.tools, "model"),
        head: this.topic.change.head,
        offered,
        steps: offered.length ? steps : 0,
        room: () => Math.min(budgets.results, room()),
        turn,
      },
    );
    return { unread, warnings };
  }

  private trim(tokens: number, { onEvent }: AskOptions): void {
    const before = this.turns.length;
    this.turns = trimmed(this.turns, tokens);
    onEvent?.({ type: "trimmed", dropped: before - this.turns.length });
  }
}
