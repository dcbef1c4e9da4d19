import { clip, sharedEnds } from "../../util/index.js";
import { loggerNames, stringLiteral, wordsOf } from "../symbols/index.js";
import type { Outcome } from "./session.js";
import type { Difference } from "./types.js";

export type Contrast = Pick<Difference, "before" | "after" | "shows" | "faint" | "weight">;

const maxLength = 160;
/** From this weight on, a difference is in real values, and a better input need not be looked for. */
export const telling = 50;
/** What head does about a call that it no longer makes. */
export const noLonger = "does not";
const faint = { shows: "calls", faint: true, weight: 8 } as const;

/** How two outcomes of one input differ, if they do in a way that is worth telling. */
export function contrastOf(base: Outcome, head: Outcome): Contrast | undefined {
  if (base.ended === "invalid" || head.ended === "invalid") return undefined;
  const bothFail = base.ended !== "returned" && head.ended !== "returned";
  // An input on which the old code already broke, and the new one breaks too, is no input for this function.
  if (bothFail && [base, head].every(({ fault, ended }) => fault || ended === "hung")) return undefined;
  const isUnreal = (...texts: string[]) => texts.some((text) => text.includes("‹"));
  const calls = base.fault ? undefined : callContrast(base.calls, head.calls);

  if (base.ended !== head.ended || base.value !== head.value) {
    const [was, is] = base.ended === head.ended ? narrowed(base.value, head.value) : [base.value, head.value];
    const phrases = {
      before: phrase({ ...base, value: was }, "past"),
      after: phrase({ ...head, value: is }, "present"),
    };
    // Which stand-in comes back says only what was asked of them.
    const isHollow = base.ended === head.ended && withoutStandIns(base.value) === withoutStandIns(head.value);
    if (isHollow) return calls ?? { ...phrases, ...faint };
    const met = base.standIns || head.standIns;
    const weight = bothFail ? 20 : base.fault ? 35 : head.fault ? (met ? 45 : 60) : isUnreal(was, is) ? 55 : 70;
    return { ...phrases, shows: "outcome", weight };
  }

  for (const [name, [given]] of bothFail ? [] : Object.entries({ ...base.changes, ...head.changes })) {
    const [before, after] = [base.changes[name]?.[1] ?? given, head.changes[name]?.[1] ?? given];
    if (before === after) continue;
    const [was, is] = narrowed(before, after);
    const phrases = { before: `left ${name} as ${was}`, after: `leaves it as ${is}` };
    if (withoutStandIns(before) === withoutStandIns(after)) return calls ?? { ...phrases, ...faint };
    return { ...phrases, shows: "outcome", weight: isUnreal(was, is) ? 40 : 52 };
  }
  return calls;
}

function callContrast(before: string[], after: string[]): Contrast | undefined {
  const only = (calls: string[], others: string[]) =>
    calls.filter((call) => !others.includes(call) && !isLogging(call));
  const [gone, added] = [only(before, after), only(after, before)];
  const old = gone.find((call) => added.some((other) => calleeOf(other) === calleeOf(call))) ?? gone[0];
  const fresh = added.find((call) => old && calleeOf(call) === calleeOf(old)) ?? added[0];
  if (!old && !fresh) return undefined;
  const [was, is] = narrowed(old ?? "", fresh ?? "");
  const [a, b] = [withoutStandIns(old ?? ""), withoutStandIns(fresh ?? "")];
  // A call that is gone, or the same call with other values.
  const isPlain = !fresh || (a !== b && withoutValues(a) === withoutValues(b));
  const told = (call: string, text: string, [set, called]: string[]) => {
    const shown = text.startsWith("…") ? `${calleeOf(call)}(${text})` : text;
    return call.startsWith("set ") ? `${set} ${shown.slice("set ".length)}` : `${called} ${shown}`;
  };
  return {
    before: old ? told(old, was, ["set", "called"]) : told(fresh ?? "", is, ["did not set", "did not call"]),
    after: !old ? "does" : fresh ? told(fresh, is, ["sets", "calls"]) : noLonger,
    shows: "calls",
    ...(isPlain ? { weight: 14 } : faint),
  };
}

/** What a recorded call calls, or what an assignment sets. */
const calleeOf = (call: string) => call.replace(/(\(| = ).*/s, "");

const loggingWord = new RegExp(`^(${loggerNames}|debug|warnings?)$`);
const isLogging = (call: string) => wordsOf(calleeOf(call)).some((word) => loggingWord.test(word));

const valueOrKey = new RegExp(
  String.raw`(${stringLiteral.source})(:?)|-?\b[\d.]+|\b(?:null|undefined|None|true|false)\b`,
  "gi",
);
const withoutValues = (text: string) => text.replace(valueOrKey, (whole, _, colon) => (colon ? whole : "§"));

function withoutStandIns(text: string): string {
  const shorter = text.replace(/‹[^‹›]*›/g, "§");
  return shorter === text ? text : withoutStandIns(shorter);
}

export function phrase({ ended, value }: Pick<Outcome, "ended" | "value">, tense: "past" | "present"): string {
  const [past, present] = {
    returned: ["returned", "returns"],
    raised: ["raised", "raises"],
    hung: ["did not finish", "does not finish"],
    invalid: ["could not run:", "cannot run:"],
  }[ended];
  return `${tense === "past" ? past : present} ${clip(value, maxLength)}`.trim();
}

/** Two long texts, cut down to where they part. */
function narrowed(a: string, b: string): [string, string] {
  if (Math.max(a.length, b.length) <= maxLength) return [a, b];
  const { start, end } = sharedEnds(a, b);
  const [from, tail] = [Math.max(start - 40, 0), Math.max(end - 20, 0)];
  const cut = (text: string) =>
    clip(`${from ? "…" : ""}${text.slice(from, text.length - tail)}${tail ? "…" : ""}`, maxLength);
  return [a && cut(a), b && cut(b)];
}
