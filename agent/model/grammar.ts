import { getOrCompute, groupBy } from "../../util/index.js";
import { endersInClass, openers, prefixes, separators, stringEnders } from "./quotes.js";
import type { ReplySchema } from "./types.js";

/** What may follow a backslash alone, apart from a quote and another backslash. */
const escapeLetters = "/bfnrt";

/** Fixed text, a choice between sequences, or the inside of a JSON string. */
type Term = string | Choice | Inside;

interface Inside {
  /** For so many more characters. */
  room: number;
  /** Set after a bare quote that may open a quotation, and within one: see `quotes.ts`. */
  quotation?: "maybe" | "open";
}

interface Choice {
  options: Term[][];
  /** The first option ends a list and the second goes on with it. */
  list?: boolean;
}

/**
 * What may still be written of a reply: compact JSON of one schema. It is followed here, character by character,
 * as well as in llama.cpp, which cannot say what text is fixed and cannot be told to wind up.
 */
export class Grammar {
  private constructor(
    private readonly ways: Term[][],
    readonly closing: boolean,
  ) {}

  /**
   * `spaced` allows a space before a text. Where nothing writes the opening quote for it, a model that is refused
   * that space picks a token such as `",` and starts the text with nonsense.
   */
  static of(schema: ReplySchema, { spaced = false } = {}): Grammar {
    return new Grammar([termsOf(schema, spaced ? [{ options: [[], [" "]] }] : [])], false);
  }

  /** From here on, strings end and lists take no more items. Every other choice is still the model's. */
  close(): Grammar {
    const decided = this.ways.filter((way) => !way.some((term) => isInside(term) && term.quotation === "maybe"));
    return new Grammar(decided, true);
  }

  /** Takes as much of the text as is allowed. */
  take(text: string): { taken: string; rest: Grammar } {
    let taken = "";
    let ways = this.ways;
    for (const char of text) {
      const next = this.opened(ways).flatMap((way) => step(way, char));
      if (!next.length) break;
      taken += char;
      ways = next;
    }
    return { taken, rest: new Grammar(ways, this.closing) };
  }

  /** The characters that may come next; "" stands for the end of the reply, and undefined for any text. */
  nextCharacters(): Set<string | undefined> {
    return new Set(this.opened(this.ways).map(([head = ""]) => (typeof head === "string" ? first(head) : undefined)));
  }

  /** The text that must come next, up to the model's next choice. */
  fixedText(): string {
    let text = "";
    for (let grammar: Grammar = this; ; ) {
      const [char, ...others] = grammar.nextCharacters();
      if (!char || others.length) return text;
      text += char;
      grammar = grammar.take(char).rest;
    }
  }

  get finished(): boolean {
    return this.opened(this.ways).every((way) => way.length === 0);
  }

  /** A bound on a string costs llama.cpp one rule per character, so those above `longestBound` are left out. */
  toGbnf(longestBound = 0): string {
    const names = new Map<Choice, string>();
    const write = (term: Term): string => {
      if (typeof term === "string") return JSON.stringify(term);
      if ("room" in term) {
        const full = this.closing || term.room <= (term.quotation ? 1 : 0);
        if (full) return term.quotation ? JSON.stringify('"') : '""';
        const rest = term.room <= longestBound ? `piece{0,${term.room}}` : "piece*";
        return term.quotation ? `${term.quotation} ${rest}` : rest;
      }
      return getOrCompute(names, term, () => `choice${names.size}`);
    };
    const rule = (name: string, options: Term[][]) =>
      `${name} ::= ${options.map((terms) => terms.map(write).join(" ") || '""').join(" | ")}`;
    const rules = [rule("root", this.ways), ...stringRules(longestBound ? "{0,100}" : "*")];
    // Writing a rule names the choices inside it, which this loop then reaches.
    for (const [choice, name] of names) rules.push(rule(name, this.optionsOf(choice)));
    return rules.join("\n");
  }

  private optionsOf(choice: Choice): Term[][] {
    return this.closing && choice.list ? choice.options.slice(0, 1) : choice.options;
  }

  /** The same ways, each now empty or starting with fixed text or with a string that has room. */
  private opened(ways: Term[][]): Term[][] {
    return ways.flatMap((way) => {
      const [head, ...tail] = way;
      if (head === "") return this.opened([tail]);
      if (head === undefined || typeof head === "string") return [way];
      if ("options" in head) return this.opened(this.optionsOf(head).map((option) => [...option, ...tail]));
      if (!head.quotation) return [...(head.room > 0 && !this.closing ? [way] : []), ...this.opened([tail])];
      // A quotation keeps its last place for the closing quote.
      return head.room > 1 && !this.closing ? [way] : [['"', ...tail]];
    });
  }
}

const first = ([char = ""]: string) => char;

const isInside = (term: Term | undefined): term is Inside => typeof term === "object" && "room" in term;

function step([head, ...tail]: Term[], char: string): Term[][] {
  if (typeof head === "string") return head.startsWith(char) ? [[head.slice(char.length), ...tail]] : [];
  return isInside(head) && char >= " " ? stepInside(head, char).map((terms) => [...terms, ...tail]) : [];
}

function stepInside({ room: before, quotation }: Inside, char: string): Term[][] {
  const room = before - 1;
  if (quotation) {
    if (quotation === "maybe" && stringEnders.includes(char)) return [];
    if (char === '"') return [[{ room }]];
    if (char !== "\\") return [[{ room, quotation: "open" }]];
    return [
      ['"', { room }],
      [...escaped, { room, quotation: "open" }],
    ];
  }
  if (char === '"') return [];
  if (char === "\\") return [[{ options: [['"'], escaped] }, { room }]];
  const ways: Term[][] = [[{ room }]];
  if (room < 5 || !openers.includes(char)) return ways;
  ways.push(['"', { room: room - 1, quotation: "maybe" }]);
  ways.push([...anyOf(prefixes), '"', { room: room - 2, quotation: "maybe" }]);
  if (char === "(") ways.push([...separatorArgument, { room: room - 5 }]);
  return ways;
}

/** The same as `stepInside`, for llama.cpp. `repeats` bounds a quotation. */
const stringRules = (repeats: string) => [
  String.raw`piece ::= plain | "\\" ("\"" | escaped) | quotation | "(\"" [${separators}]{1,2} "\"" [),]`,
  String.raw`quotation ::= [${openers}] [${prefixes}]? "\"" maybe`,
  String.raw`maybe ::= close | ([^"\\\x00-\x1F${endersInClass}] | "\\" escaped) open`,
  String.raw`open ::= (plain | "\\" escaped)${repeats} close`,
  String.raw`close ::= "\"" | "\\\""`,
  String.raw`plain ::= [^"\\\x00-\x1F]`,
  String.raw`escaped ::= [\\${escapeLetters}] | "u" [0-9a-fA-F]{4}`,
];

const anyOf = (chars: string) => oneOf([...chars].map((char) => [char]));
const digit = anyOf("0123456789");
const hex = anyOf("0123456789abcdefABCDEF");
const separatorArgument = ['"', ...anyOf(separators), { options: [[], anyOf(separators)] }, '"', ...anyOf("),")];
/** What may follow a backslash, apart from a quote. */
const escaped = oneOf([...[...`\\${escapeLetters}`].map((char) => [char]), ["u", ...hex, ...hex, ...hex, ...hex]]);
const moreDigits = (count: number): Term[] => (count ? [{ options: [[], [...digit, ...moreDigits(count - 1)]] }] : []);
// Fifteen digits always make a safe integer.
const positive = [...anyOf("123456789"), ...moreDigits(14)];

function termsOf(schema: ReplySchema, gap: Term[]): Term[] {
  if ("anyOf" in schema) return oneOf(schema.anyOf.map((option) => termsOf(option, gap)));
  if ("enum" in schema) return oneOf(schema.enum.map((value) => [JSON.stringify(value)]));
  switch (schema.type) {
    case "object": {
      const members = Object.entries(schema.properties).flatMap(([key, value], index) => [
        `${index ? "," : ""}${JSON.stringify(key)}:`,
        ...termsOf(value, gap),
      ]);
      return ["{", ...members, "}"];
    }
    case "array": {
      const { minItems = 0, maxItems = Infinity } = schema;
      const item: Choice = { options: [termsOf(schema.items, gap)] };
      const itemsFrom = (index: number): Term[] => {
        if (index >= maxItems) return ["]"];
        const next = index ? [",", item] : [item];
        if (index < minItems) return [...next, ...itemsFrom(index + 1)];
        const choice: Choice = { options: [["]"]], list: true };
        choice.options.push([...next, ...(index && maxItems === Infinity ? [choice] : itemsFrom(index + 1))]);
        return [choice];
      };
      return ["[", ...itemsFrom(0)];
    }
    case "string":
      return [...gap, '"', { room: schema.maxLength ?? Infinity }, '"'];
    case "integer":
      return oneOf([["0"], positive, ["-", ...positive]]);
    case "boolean":
      return oneOf([["true"], ["false"]]);
  }
}

/**
 * Options that start alike share their start. When llama.cpp refuses a token it tries the whole vocabulary against
 * each open option, so 500 line numbers must be a tree of ten branches, not 500.
 */
function oneOf(options: Term[][]): Term[] {
  if (!options.length) throw new Error("A reply cannot choose from an empty list");
  const groups = groupBy(options.map(joined), (option) => {
    const [head = ""] = option;
    return typeof head === "string" ? first(head) : option;
  });
  const branches = [...groups].map(([key, group]) => {
    if (typeof key !== "string" || !key || group.length === 1) return group[0];
    return joined([key, ...oneOf(group.map(([head, ...tail]) => [(head as string).slice(key.length), ...tail]))]);
  });
  return branches.length === 1 ? branches.flat() : [{ options: branches }];
}

function joined(terms: Term[]): Term[] {
  const result: Term[] = [];
  for (const term of terms) {
    if (typeof term === "string" && typeof result.at(-1) === "string") result.push(`${result.pop()}${term}`);
    else if (term !== "") result.push(term);
  }
  return result;
}
