import { standingOf } from "../../agent/review/index.js";
import { connectTools } from "../../agent/tools/index.js";
import { maskSecrets } from "../../mcp-servers/repo/index.js";
import { closing, InputError, messageOf } from "../../util/index.js";
import type { NewEvent } from "../audit/index.js";
import {
  accessRefusal,
  addNote,
  changeDismissals,
  commandsOn,
  findingIn,
  inertAnswer,
  type Response,
  removeNote,
  respond,
  type Situation,
  type Utterance,
} from "../conversation/index.js";
import { canWrite, ForgeError } from "../forges/index.js";
import { hintOpen } from "../jobs/index.js";
import { shortHash, withoutMarker } from "../marker.js";
import { answersOn, commentsOn } from "../page.js";
import { publicText } from "../publish/index.js";
import type { Case } from "./case.js";
import { pushFixes } from "./fixing.js";
import { policyFor, trustsModel } from "./policy.js";
import type { Visit } from "./visit.js";

/** The last guard against a loop with a program that the forge does not mark as one. */
const mostReplies = 200;
const pushed = "Pushed the fix. The merge gate leaves a request with my own commit to a person.";
const editedCommand = "That command was edited into an earlier comment. Please post it as a new one.";

/** Acts on the oldest command that is new, and stores its reply for the reconciler. Returns whether there was one. */
export async function converse(visit: Visit, now: Case): Promise<boolean> {
  const { page } = now.facts;
  const { heard, replies } = visit.record.conversation;
  // Anyone with write access can edit anyone's comment. So ours are never commands, and one that was no command at
  // first does not speak for its author.
  const commands = commandsOn(page).filter(({ comment }) => comment.author !== page.login);
  const remarks = commentsOn(page)
    .map(({ comment }) => comment)
    .filter((comment) => comment.author !== page.login && !commands.some((said) => said.comment === comment))
    .filter(({ url }) => !heard[shortHash(url)]);
  for (const { url } of remarks) heard[shortHash(url)] = "remark";
  if (remarks.length) await visit.save();

  const answered = answersOn(page);
  if (answered.size + Object.keys(replies).length >= mostReplies) return false;
  // One that was acted on, and that the record does not know, came after the backup that the record is from.
  const said = commands.find(
    ({ comment: { url } }) => heard[shortHash(url)] !== "done" && (!answered.has(url) || answered.get(url)?.acted),
  );
  const namesFindings = said && "ids" in said.command;
  if (!said || (namesFindings && now.reviewIsDue && (!visit.record.reviewed || answered.has(said.comment.url))))
    return false;
  await act(visit, said, now, commands);
  return true;
}

async function act(visit: Visit, said: Utterance, now: Case, commands: Utterance[]): Promise<void> {
  const { forge, job, pull, record } = visit;
  const { orders, conversation } = record;
  const { author: by, url, body } = said.comment;
  const access = await forge.access(by);
  const situation = { ...now, ...now.facts, access, review: record.reviewed?.review };
  const { reply, changes } = canWrite(access)
    ? await responseTo(visit, said, situation).catch(refusalOf)
    : { reply: accessRefusal(access), changes: undefined };

  // Anyone may comment on a public repository, so an outsider is told only once.
  const toldBefore = !canWrite(access) && commands.find(({ comment }) => comment.author === by) !== said;
  conversation.heard[shortHash(url)] = "done";
  if (!toldBefore) conversation.replies[url] = { text: reply, acted: changes !== undefined };
  const { add = [], remove = [], remember, forget, paused = orders.paused, reviewAgain } = changes ?? {};
  orders.paused = paused;
  if (reviewAgain) Object.assign(orders, { rounds: orders.rounds + 1, reviewOf: pull.head });

  const data = { by, text: maskSecrets(body).slice(0, 4000), url, reply };
  const finding = ([...add, ...remove][0]?.mark ?? findingIn(said.thread, situation))?.fingerprint;
  const events: NewEvent[] = canWrite(access) ? [{ kind: "command", finding, data }] : [];
  if (remember) events.push({ kind: "note", finding, data: { ...remember, action: "added" } });
  await visit.save(events, async (transaction) => {
    await changeDismissals(transaction, job, { add, remove });
    if (remember) await addNote(transaction, job.repo, remember);
    if (forget) await removeNote(transaction, job, forget, by);
    // These are facts of every request in the repository.
    if ([...add, ...remove].some(({ until }) => until)) await hintOpen(transaction, job.repo);
  });
}

/** Thrown, bad input would be read again by every later job, and the request would never get past it. */
function refusalOf(error: unknown): Response {
  if (!(error instanceof InputError)) throw error;
  return { reply: `I did nothing: ${publicText(error.message, 300)}.` };
}

async function responseTo(visit: Visit, said: Utterance, now: Situation): Promise<Response> {
  const { comment, command } = said;
  if (command.verb === "ask") return { reply: await answer(visit, said, command.question, now) };
  if (visit.record.conversation.heard[shortHash(comment.url)] === "remark") return { reply: editedCommand };
  // A job that died after its push left this.
  if (visit.record.orders.fixCommits?.[comment.url] === visit.pull.head) return { reply: pushed };
  const response = respond(said, command, now);
  if (!Array.isArray(response)) return response;
  const objection = await pushFixes(visit, response, comment);
  return { reply: objection ? `I pushed nothing: ${publicText(objection, 300)}.` : pushed };
}

async function answer(visit: Visit, said: Utterance, question: string, now: Situation): Promise<string> {
  const { session, answerQuestion } = visit.shared;
  const { model, store, operator } = session;
  const { signal } = visit.job;
  if (!model) return "I run without a model here, so I cannot answer questions.";
  try {
    const trustModel = trustsModel(visit.shared, visit.repository);
    if (!(await standingOf({ model, store, trustModel, signal })).passed) {
      return "My model failed its first-use check, so its answers are not posted.";
    }
    const { change } = await visit.code();
    await using tools = closing(await connectTools(change, await policyFor(visit), { operator }));
    const { comments } = said.thread;
    const thread = comments
      .slice(0, comments.indexOf(said.comment))
      .map(({ author, body }) => ({ author, text: withoutMarker(body) }));
    const finding = findingIn(said.thread, now);
    const asked = { change, tools, model, finding, thread, question, signal };
    return inertAnswer(await answerQuestion(asked)) || "I have no answer to that.";
  } catch (error) {
    if (error instanceof ForgeError || signal.aborted) throw error;
    return `I could not answer: ${publicText(messageOf(error), 300)}`;
  }
}
