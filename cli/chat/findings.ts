import { findingText, oneLine, patchText, placeOf } from "../../agent/report/index.js";
import { maskSecrets } from "../../mcp-servers/repo/index.js";
import { InputError } from "../../policies/index.js";
import type { Chat } from "./chat.js";

export function listFindings(chat: Chat): void {
  const { screen, state } = chat;
  const all = chat.findings();
  const wanted = all.filter(({ category }) => !state.focus || category === state.focus);
  for (const finding of wanted) {
    const fate = chat.fateOf(finding);
    const line = `${placeOf(finding)} ${finding.severity} ${finding.title}${fate ? ` (${fate})` : ""}`;
    screen.say(`${all.indexOf(finding) + 1}. ${oneLine(line)}`, fate && "dim");
  }
  if (!wanted.length) screen.say(`The review has no ${state.focus ? `${state.focus} ` : ""}findings.`);
  if (wanted.length < all.length) screen.say(`${all.length - wanted.length} hidden; "focus all" shows them.`, "dim");
  if (state.review?.status !== "complete") screen.say(`The review is ${state.review?.status}.`, "yellow");
}

export function showFinding(chat: Chat, number: number): void {
  const { screen } = chat;
  const finding = chat.finding(number);
  screen.print(findingText(finding, screen.options()));
  if (finding.suggestion !== undefined) screen.print(patchText(finding, screen.options()));
}

export function dismiss(chat: Chat, number: number, reason: string): void {
  const { fingerprint, title } = chat.finding(number);
  const others = chat.state.dismissals.filter((each) => each.fingerprint !== fingerprint);
  chat.state.dismissals = [...others, { fingerprint, reason: maskSecrets(reason), by: "chat" }];
  chat.screen.say(`Dismissed ${number}: ${oneLine(title)}`);
}

export function restore(chat: Chat, number: number): void {
  const finding = chat.finding(number);
  if (chat.fateOf(finding) !== "dismissed") throw new InputError(`finding ${number} is not dismissed`);
  chat.state.dismissals = chat.state.dismissals.filter(({ fingerprint }) => fingerprint !== finding.fingerprint);
  chat.screen.say(`Restored ${number}: ${oneLine(finding.title)}`);
}
