import { oneLine, scopeText } from "../../agent/report/index.js";
import { InputError, messageOf } from "../../util/index.js";
import type { Chat } from "./chat.js";
import { listFindings } from "./findings.js";
import type { SavedChats, State } from "./saved.js";
import { identityNow } from "./subject.js";

const mostListed = 10;

function describe({ review, turns, savedAt }: State): string {
  const when = new Date(savedAt ?? 0).toLocaleString("sv").slice(0, 16);
  const last = turns.at(-1)?.question.slice(0, 50);
  return oneLine(
    [when, review && `${scopeText(review)}, findings: ${review.findings.length}`, last && `"${last}"`]
      .filter(Boolean)
      .join(", "),
  );
}

/** Without a number, lists what can be resumed. */
export async function resume(chat: Chat, saved: SavedChats, number?: number): Promise<void> {
  const { screen } = chat;
  const ids = await saved.ids();
  if (!ids.length) throw new InputError("no conversation has been saved in this folder");
  if (number === undefined) {
    for (const [index, id] of ids.slice(0, mostListed).entries()) {
      screen.say(`${index + 1}. ${await saved.load(id).then(describe, messageOf)}`);
    }
    return screen.say("/resume N continues one.", "dim");
  }
  const id = ids[number - 1];
  if (!id) throw new InputError(`there is no conversation ${number}; /resume lists them`);
  await chat.moveTo(await saved.load(id));
  screen.say(`Resuming ${describe(chat.state)}`, "dim");
  await chat.current();
  if (chat.state.review) listFindings(chat);
  const last = chat.state.turns.at(-1);
  if (last) screen.say(`\n> ${last.question}\n${last.answer}`, "dim");
}

/** A new chat starts with the last review, if that is of the current work exactly as it is. */
export async function takeUpLastReview(chat: Chat): Promise<void> {
  const { review, identity } = (await chat.memory.lastReview().catch(() => undefined)) ?? {};
  if (!identity || review?.status === "incomplete") return;
  if (identity !== (await identityNow(chat.state.target, chat.repo).catch(() => undefined))) return;
  Object.assign(chat.state, { review, identity });
  chat.screen.say("Your work is as the last review saw it.", "dim");
  listFindings(chat);
}
