import { forgeKinds } from "../../bot/forges/index.js";
import type { ChangeSource } from "../../mcp-servers/repo/index.js";
import type { Category } from "../../policies/index.js";
import { InputError, unique } from "../../util/index.js";
import { splitDiff } from "./diff-lines.js";

/** What to review: local revisions, a pasted diff, or a pull request. */
export type Target = Omit<ChangeSource, "repo"> & { url?: string };

export type Request =
  /** With nothing named, the change in hand is reviewed. A `word` is read as `proofmark review WORD` reads it. */
  | { kind: "review"; target?: Target; file?: string; word?: string }
  | { kind: "ask"; question: string }
  | { kind: "show" | "restore"; numbers: number[] }
  /** Without numbers, all that are open. */
  | { kind: "fix"; numbers?: number[] }
  | { kind: "dismiss"; numbers: number[]; reason: string }
  | { kind: "focus"; category?: Category }
  | { kind: "tool"; name: string; args: Record<string, unknown> }
  | { kind: "resume"; number?: number }
  | { kind: "findings" | "usage" | "new" | "help" | "quit" | "paste" };

export const help = `Say "review", paste a diff or a pull request's URL, or ask a question.
  /review [WHAT]      staged, uncommitted, last commit, A..B, FILE.diff, a URL
  /findings           list the findings
  /show N             one finding, with its evidence
  /why N              have the model weigh a finding
  /fix N, /fix all    show checked fixes, and apply them on a yes
  /dismiss N [WHY]    set a finding aside; /restore N brings it back
  /focus CATEGORY     security, performance, defect, maintainability or all
  /callers NAME       also /definition NAME and /search TEXT, with no model
  /ask TEXT           send the text to the model as it is
  /usage              tokens so far
  /resume [N]         list saved conversations, or continue one
  /new                start afresh
  /quit               or Ctrl-D. Ctrl-C stops an answer; \\ continues a line`;

const infixes = Object.values(forgeKinds).map(({ link }) => link.infix.split("/").at(-1));
const pullUrl = RegExp(String.raw`https?://[^\s<>]+/(?:${infixes.join("|")})/\d+[^\s<>]*(?<![.,?!)])`);
/** "1, 2 and 3", then words. In "3, 2 callers check it", the words start at the 2. */
const numbered =
  /^(?:findings? |number )?(#?\d+(?:(?:,? and |,\s*|\s+)#?\d+(?=$|[,:.]| and | #?\d+\b))*)(?![\w-])[\s,:.-]*(.*)$/is;
const topics: [RegExp, Category | undefined][] = [
  [/^security/, "security"],
  [/^perf(ormance)?/, "performance"],
  [/^(defects?|bugs?|correctness)/, "defect"],
  [/^(maintainability|style)/, "maintainability"],
  [/^(all|everything)/, undefined],
];

/** What a message asks for. Only `ask` needs a model to understand it. */
export function requestsIn(message: string): Request[] {
  const text = message.trim();
  if (!text) return [];
  const pasted = splitDiff(message);
  if (pasted) return [{ kind: "review", target: { diff: pasted.diff } }, ...questionBeside(pasted.words)];
  const url = !/^\/(ask|search|dismiss) |^dismiss /i.test(text) && pullUrl.exec(text)?.[0];
  if (url) return [{ kind: "review", target: { url } }, ...questionBeside(text.replace(url, "this change"))];

  const [, name, rest = ""] = /^\/([a-z?]+)(?:\s+(.*))?$/is.exec(text) ?? [];
  if (name) return [command(name.toLowerCase(), rest)];
  // It asks whether to, which is no order.
  if (/^dismiss .*\?$/is.test(text)) return [ask(text)];
  return [phrase(text.replace(/^((please|can you|could you|now|ok),? )+|,? please\W*$|[.!?]+$/gi, "")) ?? ask(text)];
}

const ask = (question: string): Request => ({ kind: "ask", question });

/** Words such as "please review this diff:" ask for no more than the diff does. */
function questionBeside(words: string): Request[] {
  const filler =
    /\b(please|can|could|you|review|check|take|look|at|here|is|it|a|this|the|my|following|diff|patch|pr|mr|pull|request|changes?|for|me|thanks)\b|'s\b/gi;
  return /[\p{L}\d]/u.test(words.replace(filler, "")) ? [ask(words)] : [];
}

function command(name: string, rest: string): Request {
  if (name === "ask" && rest) return ask(rest);
  if (name === "why" && /^#?\d+$/.test(rest)) return ask(`Why is finding ${rest.replace("#", "")} a problem?`);
  if (name === "search" && rest) return { kind: "tool", name, args: { text: rest } };
  if (/^(callers|definition)$/.test(name) && rest) return { kind: "tool", name: `find_${name}`, args: { name: rest } };
  const found = phrase(`${name} ${rest}`.trim());
  if (found) return found;
  if (name === "review" && /^\S+$/.test(rest)) return { kind: "review", word: rest };
  const usage = help.split("\n").find((line) => new RegExp(`/${name}\\b`).test(line));
  throw new InputError(usage ? `usage: ${usage.trim().replace(/ {2,}/, " - ")}` : `there is no /${name}; try /help`);
}

function phrase(text: string): Request | undefined {
  const [, first = "", rest = ""] = /^(\S+)\s*(.*)$/s.exec(text) ?? [];
  const [verb, lower] = [first.toLowerCase(), text.toLowerCase()];
  if (verb === "review") return reviewOf(rest);
  if (/^(quit|exit|bye)$/.test(lower)) return { kind: "quit" };
  if (/^(help|\?)$/.test(lower)) return { kind: "help" };
  if (lower === "usage" || lower === "new") return { kind: lower };
  if (/^(list|((list|show)( me)?( the)? )?findings)$/.test(lower)) return { kind: "findings" };
  if (/^fix (all( of them| findings)?|them all|everything|--all)$/.test(lower)) return { kind: "fix" };
  if (verb === "resume" && /^\d*$/.test(rest)) return { kind: "resume", number: rest ? Number(rest) : undefined };

  const subject =
    /^(?:look only at|only look at|look at|focus on|focus|show only|only|show) (\w+)( issues| findings| problems| again)?$/;
  const word = subject.exec(lower)?.[1];
  const topic = word && topics.find(([pattern]) => pattern.exec(word)?.[0] === word);
  if (topic) return { kind: "focus", category: topic[1] };

  const [, list, reason = ""] = numbered.exec(rest) ?? [];
  const numbers = unique(list?.match(/\d+/g)?.map(Number) ?? []);
  if (!numbers.length) return undefined;
  if (verb === "dismiss") return { kind: verb, numbers, reason };
  return !reason && (verb === "fix" || verb === "show" || verb === "restore") ? { kind: verb, numbers } : undefined;
}

function reviewOf(what: string): Request | undefined {
  const words = what.replace(/^(my|the|this|these|our) (current )?/i, "");
  const is = (pattern: string) => new RegExp(`^(${pattern})$`, "i").exec(words);
  const review = (target?: Target): Request => ({ kind: "review", target });
  if (is("|it|this|again|it again|change")) return review();
  if (is("(following )?(diff|patch):?")) return { kind: "paste" };
  if (is("(--)?staged( changes| work| files)?|what is staged|index")) return review({ staged: true });
  if (is("(--)?(uncommitted|unstaged)( changes| work)?|working tree")) return review({ uncommitted: true });
  if (is("(local )?(changes|work)|local|branch")) return review({});
  if (is("(last|latest) commit")) return review({ commit: "HEAD" });
  const commit = is("commit (\\S+)")?.[2];
  if (commit) return review({ commit });
  const against = is("(?:branch )?(?:(\\S+) )?(?:against|since|vs\\.?) (\\S+)");
  if (against) return review({ base: against[3], ...(against[2] ? { head: against[2] } : { uncommitted: true }) });
  if (is(".+\\.(diff|patch)")) return { kind: "review", file: what };
  const branch = is("branch (\\S+)")?.[2];
  if (branch) return review({ head: branch });
  return is("\\S+\\.\\.\\S*") ? { kind: "review", word: words } : undefined;
}
