import type { Snapshot } from "../../mcp-servers/repo/index.js";
import { type Row, rowsOf, rowText, shownBy } from "../../mcp-servers/rows.js";
import { leadingWithin, runsOf, sum } from "../../util/index.js";
import { estimateTokens } from "../model/types.js";
import type { Tools } from "../tools/index.js";
import { argumentsOf, type Call } from "./calls.js";
import type { Seen } from "./seen.js";

export interface Results {
  text: string;
  /** Whether new code was shown, or the text of a tool that displays none. */
  novel: boolean;
  /** The calls that lost rows for want of room. */
  cut: Call[];
  /** What each call gave beside its rows. */
  data: unknown[];
}

export interface CallContext {
  tools: Tools;
  head: Snapshot;
  seen: Seen;
  /** In tokens, for all the results. */
  room: number;
  /** The model did not make these calls, so those that show little that is new are passed over in silence. */
  unasked?: boolean;
  signal?: AbortSignal;
}

/** A window that has moved by a few lines is not worth showing unasked. */
const mostlySeen = 0.75;
/** A shorter run is left in: the code around it would be harder to read, for few tokens saved. */
const shortestRepeat = 8;
const longestArgument = 80;

const tokensIn = (rows: Row[]): number => sum(rows.map((row) => estimateTokens(`${rowText(row)}\n`)));

/** Runs calls, renders their results within the room, and notes the lines that they show. */
export async function runCalls(calls: Call[], context: CallContext): Promise<Results> {
  const { tools, head, seen, unasked, signal } = context;
  const paths = calls.length ? await head.list() : [];
  const answered = [];
  // All labels are resolved before any result is shown, since a result can bring a second file of the same name.
  for (const call of calls) {
    const args = argumentsOf(call, seen, paths);
    const { text, data, isError } = await tools.call<{ rows?: Row[] }>(call.tool, args, signal);
    const rows = data?.rows ?? text.split("\n").map((line): Row => ({ text: line }));
    // The rows name their file themselves.
    const words = Object.entries(args).flatMap(([key, value]) =>
      key === "path" ? [] : typeof value === "number" ? [] : value,
    );
    const heading = `> ${call.tool} ${words.join(" ").split("\n")[0]?.slice(0, longestArgument)}`.trim();
    answered.push({ call, heading, rows, data, isError, isRead: "path" in args && !words.length });
  }

  const results: Results = { text: "", novel: false, cut: [], data: answered.map(({ data }) => data) };
  const parts: string[] = [];
  let { room } = context;
  for (const [index, { call, heading, rows, data, isError, isRead }] of answered.entries()) {
    const code = rows.flatMap(({ at }) => at ?? []);
    // A list of places says that there are no others, which is news even when each of them has been seen.
    if (isRead && code.filter((at) => seen.has(at)).length / code.length >= (unasked ? mostlySeen : 1)) {
      if (!unasked) parts.push(`${heading}\nShown above.`);
      continue;
    }
    if (unasked && (isError || !rows.length)) continue;
    // Later results keep their share of the room, so none is cut to nothing.
    const share = room / (answered.length - index);
    const reserved = sum(answered.slice(index + 1).map((later) => Math.min(share, tokensIn(later.rows))));
    const isNovel = !isError && (!data?.rows || code.some((at) => !seen.has(at)));
    const wanted = withoutRepeats(rows, seen);
    const kept = leadingWithin(wanted, room - reserved, (row) => tokensIn([row]));
    const isCut = kept.length < wanted.length;
    const next = wanted.slice(kept.length).find(({ at, mark }) => at && mark !== "-")?.at;
    const shown = rowsOf(
      heading,
      kept,
      isCut ? `[cut: no room for the rest${next ? `, from line ${next.line}` : ""}]` : "",
    );
    parts.push(shown.map(rowText).join("\n"));
    room -= tokensIn(shown);
    seen.add(shownBy(kept));
    results.novel ||= isNovel;
    if (isCut) results.cut.push(call);
  }
  return { ...results, text: parts.join("\n\n") };
}

/** Puts a pointer in place of each long run of lines that the conversation holds already. */
function withoutRepeats(rows: Row[], seen: Seen): Row[] {
  const isKnown = ({ at }: Row) => at !== undefined && seen.has(at);
  return runsOf(rows, ([first], next) => isKnown(first) === isKnown(next)).flatMap((rows) =>
    isKnown(rows[0]) && rows.length >= shortestRepeat
      ? rowsOf(rows.slice(0, 1), "… as shown above", rows.slice(-1))
      : rows,
  );
}
