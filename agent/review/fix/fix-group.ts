import { z } from "zod";
import { numberedLines, splitLines } from "../../../mcp-servers/repo/index.js";
import type { Finding, Rule } from "../../../policies/index.js";
import { unique } from "../../../util/index.js";
import { Conversation, type Seen } from "../../conversation/index.js";
import { boundedText, estimateTokens, numberAmong, spoilsOneRequest } from "../../model/index.js";
import { prompt } from "../../prompt.js";
import { type Explanation, explain, explanationShape } from "./explain.js";
import { type Group, linesAround } from "./groups.js";
import { offer, type Written } from "./offer.js";
import type { FixOptions } from "./options.js";

/** More places make a reply that few models get right throughout. */
const maxPlaces = 12;

/** One request, and one more if the patch is refused. The result holds the findings in the group's order. */
export async function fixGroup(group: Group, options: FixOptions): Promise<Finding[]> {
  const conversation = new Conversation(options);
  const { seen } = conversation;
  const [{ path }] = group;
  const alike = group.flatMap(({ evidence }) => evidence.filter((each) => each.alike));
  const code = await show(group, seen, options);
  const others: string[] = [];
  for (const place of alike.length > maxPlaces ? [] : alike) {
    if (!seen.has({ ...place, line: place.fromLine }))
      others.push(`${place.path}\n${await show([place], seen, options)}`);
  }
  if (!code) return group;

  // The grammar offers only shown lines. A server without grammars may name others, which costs only that part.
  const shown = seen.lines(path);
  const line = numberAmong([0, ...shown]);
  const newText = boundedText(2 * Math.max(code.length, ...others.map(({ length }) => length)) + 200);
  const also = z.array(z.strictObject({ at: seen.placeSchema(), code: newText })).meta({ maxItems: alike.length });
  const patch = z.strictObject({ from: line, to: line, code: newText });
  const written: z.ZodObject & z.ZodType<Written> = others.length ? patch.extend({ also }) : patch;
  const maxTokens = 500 + 3 * estimateTokens(code + others.join(""));
  const ask = <T>(text: string, schema: z.ZodType<T>) =>
    conversation.ask({ text, schema, maxTokens }).then(
      ({ answer }) => answer,
      (error) => {
        if (!spoilsOneRequest(error)) throw error;
        options.onBadReply?.(error);
      },
    );

  const question = [
    prompt("fix", { finding: await describe(group, options), path, code }),
    ...(others.length ? [prompt("fix-places", { places: others.join("\n\n") })] : []),
  ];
  const schema = z.strictObject({ ...explanationShape(shown), ...written.shape }) as z.ZodType as z.ZodType<
    Explanation & Written
  >;
  const answer = await ask(question.join("\n\n"), schema);
  if (!answer) return group;
  const explained = explain(group, answer, shown);
  const first = await offer(answer, explained, seen, options);
  if (typeof first !== "string") return first;
  if (explained.some(({ disputed }) => disputed) || alike.length > maxPlaces) return explained;

  const retried = await ask(
    prompt("fix-retry", { reason: first, keys: Object.keys(written.shape).join(", ") }),
    written,
  );
  const second = retried && (await offer(retried, explained, seen, options));
  return typeof second === "object" ? second : explained;
}

/** The numbered code around some places of one file, which the model may then cite and replace. */
async function show(places: Parameters<typeof linesAround>[0], seen: Seen, options: FixOptions): Promise<string> {
  const { change, tools, signal, withContext = true } = options;
  const [{ path }] = places;
  const text = (await change.head.read(path)) ?? "";
  const { from, to } = await linesAround(places, splitLines(text).length, withContext ? tools : undefined, signal);
  if (from > to) return "";
  seen.add([{ path, fromLine: from, toLine: to }]);
  return numberedLines(text, from, to);
}

/** The flagged lines, the rule's text, and the first line of evidence that lies elsewhere. */
async function describe(group: Group, { tools, signal, withRuleText = true, withContext = true }: FixOptions) {
  const [first] = group;
  const lineList = (some: Finding[]) => unique(some.map(({ fromLine }) => fromLine)).join(", ");
  if (!withRuleText) return `Line ${lineList(group)}: ${first.ruleId}`;

  const id = first.ruleId;
  const rule = id ? (await tools.call<{ rule: Rule }>("explain_rule", { id }, signal)).data?.rule : undefined;
  const ruleText = `${rule?.rationale ?? first.why} ${first.fix}`.trim().slice(0, 700);
  const claims = unique(group.map(({ title }) => title)).map((title) => {
    const place = `Line ${lineList(group.filter((each) => each.title === title))}`;
    return ruleText.includes(title) ? place : `${place}: ${title}`;
  });
  const elsewhere = withContext
    ? first.evidence.filter(({ path, side, alike }) => !alike && (path !== first.path || side))
    : [];
  const quotes = elsewhere
    .slice(0, 2)
    .map(({ path, side, quote }) => `${side ? "Before, in" : "In"} ${path}: ${quote.split("\n", 4).join("\n")}`);
  return [...claims, ruleText, ...quotes].join("\n");
}
