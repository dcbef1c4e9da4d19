import { distance } from "fastest-levenshtein";
import { maskSecrets } from "../../mcp-servers/repo/index.js";
import { fingerprintPattern } from "../../policies/index.js";
import type { Comment, Thread } from "../forges/index.js";
import { readMarker } from "../marker.js";
import { commentsOn, type Page } from "../page.js";

const plainVerbs = ["review", "pause", "resume", "dismissals", "notes", "help"] as const;
/** These take ids, and change what is stored or pushed. */
const pointedVerbs = ["dismiss", "extend", "undo", "remember", "forget", "fix"] as const;

export type Order =
  { verb: (typeof plainVerbs)[number] } | { verb: (typeof pointedVerbs)[number]; ids: string[]; rest: string };

export type Command =
  | Order
  | { verb: "ask"; question: string }
  /** `meant`: the verb that it resembles, or that it names in the middle of a sentence. */
  | { verb: "unclear"; meant: string };

/** Quotes, code and hidden text, in which a mention is no address. */
const asides = new RegExp(
  [
    // GitLab fences a quote with `>>>`.
    /^ {0,3}(?<fence>`{3,}|~{3,}|>>>(?= *$))[\s\S]*?(?:^ {0,3}\k<fence>|$(?![\s\S]))/,
    /^ {0,3}>.*/,
    /(?<![^\n]\n)^(?:(?: {4}|\t).*\n?)+/,
    /(?<!`)(?<ticks>`+)[^`\n].*?\k<ticks>/,
    /<!--[\s\S]*?(?:-->|$(?![\s\S]))/,
    /<(?<tag>pre|code|blockquote)>[\s\S]*?(?:<\/\k<tag>>|$(?![\s\S]))/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gm",
);
const mentions = /(?<![\w@/.-])@([\w.[\]-]*[\w\]])(?![\w/])[,:]?/g;
/** Also a mistyped id, which must not pass for the start of a reason. */
const leadingId = new RegExp(
  String.raw`^\`?((?=[a-f]*\d)[\da-f]{7,}|${fingerprintPattern})\b\`?[:,]?(?:\s+|$|(?=\.))`,
  "i",
);
const politeness = /^(?:[\s,]*(?:this|it|that|again|please))*[.!]?$/i;
const leadIn = /^(?:please|hey|hi|hello|ok|okay|thanks|thank|you|yes|no|agreed|done|fixed|so|now)$/i;

/** What a comment asks of the bot, wherever it mentions it. */
export function parseCommand(comment: string, login: string): Command | undefined {
  const body = comment.replaceAll("\r", "");
  const names = ["proofmark", login.toLowerCase(), login.toLowerCase().replace(/\[bot\]$/, "")];
  const spoken = body.replace(asides, (aside) => aside.replace(/[^\n]/g, " "));
  const mention = [...spoken.matchAll(mentions)].find(([, name = ""]) => names.includes(name.toLowerCase()));
  if (!mention) return undefined;
  const before = spoken.slice(0, mention.index);
  const text = body.slice(mention.index + mention[0].length).trim();
  const question: Command = { verb: "ask", question: before.trim() ? body.trim() : text };
  if (!/\w/.test(text)) return before.trim() ? question : { verb: "help" };

  const [, typed = "", tail = ""] = /^(?:please,? +)?([a-z]+)\b[:,]?\s*(.*)/is.exec(text) ?? [];
  const word = typed.toLowerCase();
  const plain = plainVerbs.find((verb) => verb === word);
  const pointed = pointedVerbs.find((verb) => verb === word);
  if (plain && !politeness.test(tail)) return question;
  const order = plain ? { verb: plain } : pointed && withIds(pointed, tail);
  if (!order) {
    const meant = text.endsWith("?") ? undefined : [...pointedVerbs, ...plainVerbs].find((verb) => isSlip(word, verb));
    return meant ? { verb: "unclear", meant } : question;
  }
  const asks = pointed && isQuestion(spoken.slice(mention.index));
  return (startsSentence(before) && !asks) || word === "help" ? order : { verb: "unclear", meant: word };
}

/** "If it were a fixture, @proofmark dismiss would do" speaks of a command, and gives none. */
function startsSentence(before: string): boolean {
  const sentence =
    before
      .replace(/\b(?:e\.g|i\.e)\./gi, "say")
      .split(/[.!?](?!\w)|\n/)
      .at(-1) ?? "";
  return (sentence.replace(mentions, "").match(/\p{L}+/gu) ?? []).every((word) => leadIn.test(word));
}

/** A question in the rest of the command's paragraph puts it in doubt. The mark in `a?.b` or in a URL asks nothing. */
const isQuestion = (text: string) => /\?(?!\.?\w)|？/.test(text.split(/\n[ \t]*\n/)[0] ?? "");

function withIds(verb: (typeof pointedVerbs)[number], tail: string): Order {
  const ids: string[] = [];
  let rest = tail;
  for (let match = leadingId.exec(rest); match; match = leadingId.exec(rest)) {
    ids.push((match[1] ?? "").toLowerCase());
    rest = rest.slice(match[0].length);
  }
  // A reason is posted, stored and shown to the model. Cut first, a secret could no longer be recognised.
  return { verb, ids, rest: verb !== "dismiss" && politeness.test(rest) ? "" : maskSecrets(rest).slice(0, 1000) };
}

function isSlip(word: string, verb: string): boolean {
  const letters = (text: string) => [...text].sort().join("");
  return letters(word) === letters(verb) || (word[0] === verb[0] && distance(word, verb) <= (verb.length > 6 ? 2 : 1));
}

export interface Utterance {
  thread: Thread;
  comment: Comment;
  command: Command;
}

/** Oldest first. Nothing that a bot wrote counts, ours or another's, so no two can talk each other into a loop. */
export const commandsOn = (page: Page): Utterance[] =>
  commentsOn(page).flatMap(({ thread, comment }) => {
    const command = comment.byBot || readMarker(comment.body) ? undefined : parseCommand(comment.body, page.login);
    return command ? { thread, comment, command } : [];
  });
