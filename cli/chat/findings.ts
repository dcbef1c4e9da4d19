import { findingText, oneLine } from "../../agent/report/index.js";
import { dismissalFor } from "../../agent/review/waivers.js";
import { InputError } from "../../util/index.js";
import type { Chat } from "./chat.js";

export function listFindings(chat: Chat): void {
  const { screen, state } = chat;
  const all = chat.findings();
  const wanted = all.filter((finding) => chat.isInFocus(finding));
  for (const finding of wanted) screen.print(chat.rowOf(finding, chat.fateOf(finding) ?? chat.doubtAbout(finding)));
  if (!wanted.length) screen.say(`The review has no ${state.focus ? `${state.focus} ` : ""}findings.`);
  if (wanted.length < all.length) screen.say(`${all.length - wanted.length} hidden; "focus all" shows them.`, "dim");
  if (state.review?.status !== "complete") screen.say(`The review is ${state.review?.status}.`, "yellow");
}

export function showFinding(chat: Chat, number: number): void {
  const finding = chat.finding(number);
  chat.screen.print(findingText(finding, chat.screen.options(), number, chat.doubtAbout(finding)));
}

export async function dismiss(chat: Chat, number: number, reason: string): Promise<void> {
  const finding = chat.finding(number);
  await chat.memory.dismiss(finding, reason || "Dismissed in chat.");
  await chat.readDismissals();
  chat.screen.say(`Dismissed ${number}: ${oneLine(finding.title)}`);
}

export async function restore(chat: Chat, number: number): Promise<void> {
  const finding = chat.finding(number);
  if (!chat.dismissalOf(finding)) throw new InputError(`finding ${number} is not dismissed`);
  chat.state.dismissals = chat.state.dismissals.filter((each) => !dismissalFor(finding, [each]));
  await chat.memory.restore(finding);
  await chat.readDismissals();
  chat.screen.say(`Restored ${number}: ${oneLine(finding.title)}`);
}

/** The model may be wrong about having been wrong, so the user decides. */
export async function offerDismissals(chat: Chat, withdrawn: string[], answer: string): Promise<void> {
  for (const finding of chat.findings()) {
    if (!withdrawn.includes(finding.fingerprint) || chat.fateOf(finding)) continue;
    const reason = `The model withdrew it: ${oneLine(answer).slice(0, 200)}`;
    const number = chat.numberOf(finding);
    if (await chat.confirm(`The model withdraws finding ${number}. Dismiss it?`)) await dismiss(chat, number, reason);
  }
}
