import { z } from "zod";
import {
  boundedText,
  failedWith,
  type Message,
  type Model,
  ModelError,
  parseReply,
  replySchema,
} from "../../agent/model/index.js";
import { prompt } from "../../agent/prompt.js";
import type { Change } from "../../mcp-servers/repo/index.js";
import { readableFiles } from "../../mcp-servers/repo/index.js";
import { unique } from "../../util/index.js";
import { type Comment, headedDiff } from "../run/index.js";
import { placeText, showCode, showMatches, spansAround } from "./code.js";
import { type Judgement, ratings } from "./judgements.js";

export interface Entry {
  key: string;
  comment: Comment;
}

interface Question {
  change: Change;
  references: Comment[];
  /** One comment for each problem that was judged before, so that a repeat of it is known for one. */
  judged: { point: string; comment: Comment }[];
  entries: Entry[];
}

const most = { reads: 8, searches: 6 };

export const judgePrompt = (): string => prompt("eval-judge", most);

const answerSchema = z.strictObject({
  read: z.array(z.strictObject({ path: boundedText(300), from: z.int(), to: z.int() })).meta({ maxItems: most.reads }),
  search: z.array(boundedText(100)).meta({ maxItems: most.searches }),
  verdicts: z.array(
    z.strictObject({
      comment: z.int(),
      reason: boundedText(300),
      rating: z.enum(ratings),
      references: z.array(z.int()).meta({ maxItems: 6 }),
      repeats: z.int(),
    }),
  ),
});

const replyTokens = (count: number) => 400 + 130 * count;

/** Judges as many of the entries, from the first on, as fit in one request. */
export async function askJudge(model: Model, whole: Question): Promise<Map<string, Judgement>> {
  const { contextSize } = await model.info();
  const sizeOf = (messages: Message[]) => model.countTokens(messages.map(({ content }) => content).join("\n"));
  const roomAfter = async (messages: Message[], count: number) =>
    contextSize - (await sizeOf(messages)) - replyTokens(count) - 200;

  for (let count = whole.entries.length; ; count = Math.floor(count * 0.7) || 1) {
    const question = { ...whole, entries: whole.entries.slice(0, count) };
    const messages = await opening(model, question, contextSize * 0.45);
    // A tenth of the context stays free for the code that the judge may ask for.
    if (count > 1 && (await roomAfter(messages, count)) < contextSize / 10) continue;
    return converse(model, question, messages, () => roomAfter(messages, count));
  }
}

async function opening(model: Model, question: Question, diffRoom: number): Promise<Message[]> {
  const { change, references, judged, entries } = question;
  const all = readableFiles(change);
  const commented = change.files.filter(({ path }) => entries.some(({ comment }) => comment.at?.path === path));
  const diffOf = (files: typeof all) => files.map((file) => headedDiff(file)).join("\n\n");
  let shown: typeof all = [];
  for (const files of [commented, all]) if ((await model.countTokens(diffOf(files))) <= diffRoom) shown = files;
  const omitted = change.files.filter((file) => !shown.includes(file)).map(({ path }) => path);
  const paths = await change.head.list();
  const spans = entries.flatMap(({ comment }) => spansAround(comment, paths));
  const content = prompt("eval-judge-case", {
    title: change.title,
    description: change.description.slice(0, 2000),
    diff: `${diffOf(shown)}${omitted.length ? `\n\nAlso changed, not shown: ${omitted.slice(0, 40).join(", ")}` : ""}`,
    code: (await showCode(change, spans, shown)) || "(none)",
    references: listed("Reference", references, 1),
    judged: listed(
      "Comment",
      judged.map(({ comment }) => ({ ...comment, text: comment.text.slice(0, 240) })),
      1,
    ),
    comments: listed(
      "Comment",
      entries.map(({ comment }) => comment),
      judged.length + 1,
    ),
  });
  return [
    { role: "system", content: judgePrompt() },
    { role: "user", content },
  ];
}

function listed(label: string, comments: Comment[], first: number): string {
  const lines = comments.map(({ at, text }, index) => {
    const place = `${placeText(at)}${at?.side ? ", before the change" : ""}`;
    return `${label} ${first + index} (${place}): ${text.replace(/\s+/g, " ").slice(0, 1500)}`;
  });
  return lines.join("\n") || "(none)";
}

/** The judge gets more code once, and one chance to mend a faulty reply. */
async function converse(model: Model, question: Question, messages: Message[], room: () => Promise<number>) {
  const { change, judged, entries } = question;
  const range = { first: judged.length + 1, last: judged.length + entries.length };
  let hasRead = false;
  let hasErred = false;
  for (;;) {
    const request = { messages, schema: replySchema(answerSchema), maxTokens: replyTokens(entries.length) };
    let code: string;
    try {
      const { text } = await model.complete(request);
      messages.push({ role: "assistant", content: text });
      const { read, search, verdicts } = parseReply(answerSchema, text);
      if (hasRead || read.length + search.length === 0) return judgementsFrom(verdicts, question);
      hasRead = true;
      const spans = read.map(({ path, from, to }) => ({ path, fromLine: from, toLine: to }));
      code = `${await showCode(change, spans)}\n\n${await showMatches(change, search)}`.trim();
      const share = (await room()) / (await model.countTokens(code));
      if (share < 1) code = `${code.slice(0, Math.max(0, code.length * share * 0.9))}\n(cut for lack of room)`;
    } catch (error) {
      if (hasErred || !failedWith(error, "malformed")) throw error;
      hasErred = true;
      code = `That reply cannot be used: ${error.message}.`;
    }
    messages.push({ role: "user", content: prompt("eval-judge-more", { code, ...range }) });
  }
}

function judgementsFrom(
  verdicts: z.output<typeof answerSchema>["verdicts"],
  { references, judged, entries }: Question,
) {
  const points = judged.map(({ point }) => point);
  const judgements = new Map<string, Judgement>();
  for (const { key } of entries) {
    const number = points.length + 1;
    const verdict = verdicts.find(({ comment }) => comment === number);
    if (!verdict) throw new ModelError("malformed", `the judge gave no verdict on comment ${number}`);
    if (verdict.references.some((reference) => !references[reference - 1])) {
      throw new ModelError("malformed", `the judge named a reference that does not exist for comment ${number}`);
    }
    const point = points[verdict.repeats - 1] ?? key;
    const { rating, reason } = verdict;
    const beside = rating === "serious" ? unique(points) : undefined;
    judgements.set(key, { rating, reason, references: verdict.references.map((one) => one - 1), point, beside });
    points.push(point);
  }
  return judgements;
}
