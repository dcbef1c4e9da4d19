import { resolve } from "node:path";
import { oneLine, tokensUsed } from "../../agent/report/index.js";
import { openMemory } from "../../app/memory/index.js";
import { closing, InputError, messageOf, plural, unique } from "../../util/index.js";
import { atTerminal, home, interrupt, sessionFor } from "../environment.js";
import type { ModelFlags, RunFlags } from "../options.js";
import { complain, exitCodeOf, exitCodes } from "../output.js";
import { runQuestion } from "./ask.js";
import { Chat } from "./chat.js";
import { dismiss, listFindings, restore, showFinding } from "./findings.js";
import { runFix } from "./fix.js";
import { pipedInput } from "./piped.js";
import { help, type Request, requestsIn } from "./requests.js";
import { resume, takeUpLastReview } from "./resume.js";
import { runReview } from "./review.js";
import { newState, type SavedChats, savedChats } from "./saved.js";
import { createScreen } from "./screen.js";
import { terminalInput } from "./terminal.js";

type ChatFlags = ModelFlags & RunFlags & { repo?: string; resume?: boolean };

/** Runs `proofmark chat`. For piped input the exit code is that of the worst thing that happened. */
export async function runChat(flags: ChatFlags): Promise<number> {
  const { stdin, stdout } = process;
  const repo = resolve(flags.repo ?? ".");
  const memory = await openMemory(home(), repo);
  const saved = savedChats(home(), memory.root ?? repo);
  const screen = createScreen(stdout, memory.root);
  await using session = await sessionFor(flags, screen.onDownload);
  await using input = closing(
    atTerminal()
      ? terminalInput(stdin, stdout, saved.history(), unique(help.match(/\/[a-z]+/g) ?? []))
      : pipedInput(stdin, stdout),
  );
  await using chat = closing(new Chat(repo, session, memory, screen, input));
  let exitCode = 0;

  /** Whether to go on. A request that fails is reported, and the conversation stays. */
  async function respond(message: string): Promise<boolean> {
    const controller = new AbortController();
    input.onInterrupt = () => interrupt(controller);
    const before = JSON.stringify(chat.state);
    try {
      await chat.readDismissals();
      for (const request of requestsIn(message)) {
        if (request.kind === "quit") return false;
        await perform(request, chat, saved, controller.signal);
        if (request.kind === "review" && chat.state.review?.status !== "complete") exitCode = exitCodes.incomplete;
        if (controller.signal.aborted) break;
      }
    } catch (error) {
      exitCode = Math.max(exitCode, exitCodeOf(error));
      if (controller.signal.aborted) screen.say("Stopped.", "yellow");
      else if (input.interactive) screen.say(oneLine(messageOf(error)), "red");
      else complain(oneLine(messageOf(error)));
    } finally {
      const { review, turns } = chat.state;
      if ((review || turns.length) && JSON.stringify(chat.state) !== before) {
        await saved.save(chat.state).catch((error) => screen.say(`Not saved: ${messageOf(error)}`, "red"));
      }
    }
    screen.print("");
    return true;
  }

  if (input.interactive) screen.say(`${help.split("\n")[0]}\n/help lists the commands.\n`, "dim");
  if (flags.resume) await respond("/resume 1");
  else await takeUpLastReview(chat);
  for (let message = await input.next(); message !== undefined; message = await input.next()) {
    if (message.trim() && !(await respond(message))) break;
  }
  return input.interactive ? 0 : exitCode;
}

async function perform(request: Request, chat: Chat, saved: SavedChats, signal: AbortSignal): Promise<unknown> {
  const { screen } = chat;
  switch (request.kind) {
    case "review":
      return runReview(chat, request, signal);
    case "ask":
      return runQuestion(chat, request.question, signal);
    case "fix":
      return runFix(chat, request.numbers, signal);
    case "show":
      return request.numbers.map((number) => showFinding(chat, number));
    case "dismiss":
      for (const number of request.numbers) await dismiss(chat, number, request.reason);
      return;
    case "restore":
      for (const number of request.numbers) await restore(chat, number);
      return;
    case "findings":
      return listFindings(chat);
    case "focus":
      chat.state.focus = request.category;
      if (chat.state.review) listFindings(chat);
      return screen.say(`Answers will cover ${request.category ? `only ${request.category}` : "everything"}.`, "dim");
    case "tool": {
      const { text, isError } = await (await chat.current()).tools.call(request.name, request.args, signal);
      if (isError) throw new InputError(text);
      return screen.say(text);
    }
    case "resume":
      return resume(chat, saved, request.number);
    case "new":
      await chat.moveTo(newState());
      return screen.say("A new conversation.", "dim");
    case "usage":
      return screen.say(`${plural(chat.usage.modelCalls, "model call")}: ${tokensUsed(chat.usage)}.`);
    case "paste":
      return screen.say("Paste the diff.");
    default:
      return screen.say(help);
  }
}
