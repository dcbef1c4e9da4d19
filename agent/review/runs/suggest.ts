import { z } from "zod";
import { clockDay } from "../../../mcp-servers/run/helpers.js";
import type { CallsResult, OpenFunction, Runs } from "../../../mcp-servers/run/index.js";
import { functionId } from "../../../mcp-servers/run/ran.js";
import { notRun } from "../../../mcp-servers/run/sentence.js";
import type { Conversation } from "../../conversation/index.js";
import { boundedText } from "../../model/reply.js";
import { spoilsOneRequest } from "../../model/types.js";
import { prompt } from "../../prompt.js";
import type { Tools } from "../../tools/index.js";

interface Suggesting {
  tools: Tools;
  converse(): Conversation;
  /** A trusted model may also write set-up code. */
  trusted: boolean;
  signal?: AbortSignal;
}

const maxFunctions = 4;
const mostGiven = { values: 8, setup: 20 };
const given = z.array(boundedText(400));
const upTo = <Call extends z.ZodType>(most: number, call: Call) => ({
  most,
  schema: z.object({ calls: z.array(call).max(most) }),
});
const forms = {
  values: {
    ...upTo(3, z.object({ call: boundedText(300), given: given.max(mostGiven.values) })),
    maxTokens: 300,
    sample: '{"calls":[{"call":"total([1, 2], user)","given":["user.age = 17","db.count() = 0"]}]}',
  },
  setup: {
    ...upTo(5, z.object({ setup: boundedText(1200), call: boundedText(600), given: given.max(mostGiven.setup) })),
    maxTokens: 1500,
    sample: '{"calls":[{"setup":"","call":"total([1, 2], user)","given":["user.age = 17","db.count() = 0"]}]}',
  },
};

/** Asks a model for inputs where ours showed nothing. A run decides what they are worth, so any model will do. */
export async function suggestInputs(runs: Runs, suggesting: Suggesting): Promise<Runs & { cutShort: string[] }> {
  const { tools, trusted, signal } = suggesting;
  let { behaviour } = runs;
  const notes = [...runs.notes];
  const need = ({ changed, reached }: OpenFunction) => 2 * Number(changed) + Number(!reached);
  const ranked = runs.open.toSorted((a, b) => need(b) - need(a));
  const reached = new Set<OpenFunction>();
  const cutShort = new Set(ranked.slice(maxFunctions).map(({ path, symbol }) => functionId(path, symbol)));
  for (const each of ranked.slice(0, maxFunctions)) {
    const { path, symbol } = each;
    const leaveOut = (note: string) => {
      notes.push(note);
      cutShort.add(functionId(path, symbol));
    };
    const calls = await ask(each, suggesting).catch((error) => {
      if (!spoilsOneRequest(error)) throw error;
      leaveOut(`The model suggested no inputs for ${symbol}: ${error.message}.`);
      return [];
    });
    const request = { path, symbol, calls, free: trusted };
    const { data, text } = await tools.call<CallsResult>("run_calls", request, signal);
    if (data?.reached) reached.add(each);
    const cause = data ? data.cutShort : text;
    if (cause) leaveOut(notRun(`more of the model's calls of ${symbol}`, cause));
    const found = data?.difference;
    const known = behaviour.find((one) => one.path === path && one.symbol === symbol);
    if (found && found.weight >= (known?.weight ?? 0)) behaviour = [...behaviour.filter((one) => one !== known), found];
  }
  return {
    ...runs,
    behaviour,
    notes,
    cutShort: [...cutShort],
    open: runs.open.map((each) => (reached.has(each) ? { ...each, reached: true } : each)),
  };
}

async function ask({ path, code, sample, lifted }: OpenFunction, { converse, trusted }: Suggesting) {
  const kind = trusted ? "setup" : "values";
  const { most, maxTokens, schema, sample: form } = forms[kind];
  const text = prompt("run-inputs", {
    path,
    code: trusted ? code.long : code.short,
    sample,
    most,
    mostGiven: mostGiven[kind],
    form,
    more: [lifted && prompt("run-lifted"), trusted && prompt("run-setup", { day: clockDay })]
      .filter(Boolean)
      .join("\n"),
  });
  const { answer } = await converse().ask({ text, schema, maxTokens });
  return answer.calls.map(({ given, ...call }) => ({
    ...call,
    answers: Object.fromEntries(given.flatMap((line) => line.split(nextAnswer)).flatMap(answerOf)),
  }));
}

/** Small models put several in one string. */
const nextAnswer = /[,;] +(?=[\w$.]+(?:\(\))? = )/;

/** `db.find(1)["name"] = 2` answers for `db.find().name`. */
function answerOf(line: string): [string, string][] {
  const [, way, value] = /^(.+?[\w)\]]) += +(.+)$/s.exec(line.trim()) ?? [];
  const name = way?.replace(/\[["']?([\w-]+)["']?\]|\.get\(["']([\w-]+)["']\)/g, ".$1$2").replace(/\([^()]*\)/g, "()");
  return name && value ? [[name, value]] : [];
}
