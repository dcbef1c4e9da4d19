import { homedir } from "node:os";
import { addUsage } from "../../agent/model/index.js";
import { formatReview, leftOutNote, numbered, scopeText } from "../../agent/report/index.js";
import { review } from "../../agent/review/index.js";
import { tryToRemember } from "../../app/memory/index.js";
import { sourceNamedBy } from "../../mcp-servers/repo/index.js";
import { capitalised, InputError } from "../../util/index.js";
import { readDiff } from "../environment.js";
import { withDismissals } from "../with-dismissals.js";
import type { Chat } from "./chat.js";
import type { Request } from "./requests.js";
import { newState } from "./saved.js";
import { openSubject } from "./subject.js";

/** Another target starts another conversation. The same one again keeps what was said and dismissed. */
export async function runReview(chat: Chat, request: Request & { kind: "review" }, signal: AbortSignal): Promise<void> {
  const { screen, session } = chat;
  const diff = request.file && (await readDiff(request.file.replace(/^~(?=\/)/, homedir())));
  const named = request.word ? await sourceNamedBy([request.word], chat.repo) : request.target;
  const target = diff === undefined ? (named ?? chat.state.target) : { diff };
  screen.wait("Opening the change");
  const subject = await openSubject(target, chat.repo, session, true);
  const { change, tools, policy, request: pull } = subject;
  if (!change.files.length && !(await change.removedSecrets?.())?.length) {
    await subject.close();
    const leftOut = leftOutNote(change);
    throw new InputError(`there is nothing to review in ${scopeText(change)}${leftOut ? `. ${leftOut}` : ""}`);
  }
  const isSame = JSON.stringify(target) === JSON.stringify(chat.state.target);
  await chat.moveTo(isSame ? chat.state : { ...newState(target), dismissals: chat.state.dismissals }, subject);

  const { onEvent, stop } = screen.progress();
  const fresh = await withDismissals(chat.dismissals(), pull, (dismissals) =>
    review(change, { ...session, tools, policy, dismissals, signal, onEvent }),
  ).finally(stop);
  const warn = (text: string) => screen.say(capitalised(text), "yellow");
  const result = (await tryToRemember(chat.memory, warn, fresh, change, { ...target, repo: chat.repo })) ?? fresh;
  Object.assign(chat.state, { review: result, applied: [], focus: undefined });
  addUsage(chat.usage, result.usage);
  screen.print(formatReview(result, "text", screen.options()));
  if (numbered(result).length && chat.input.interactive) {
    screen.say('Next: "why is 1 a problem?", "fix 1", "dismiss 1", or any question.', "dim");
  }
}
