import { type ChatEvent, findingLine, findingNote, type Note, plainNote } from "../../agent/chat/index.js";
import { addUsage } from "../../agent/model/index.js";
import { oneLine, quoteText, tokensUsed } from "../../agent/report/index.js";
import type { Chat } from "./chat.js";
import { offerDismissals } from "./findings.js";

export async function runQuestion(chat: Chat, question: string, signal: AbortSignal): Promise<void> {
  const { screen } = chat;
  const subject = await chat.current();
  const { model, doubt } = await chat.model(signal);
  if (doubt) screen.say(`Unconfirmed: ${doubt}. Expect it to be wrong.`, "yellow");

  const stream = screen.stream();
  const onEvent = (event: ChatEvent) => {
    if (event.type === "text") return stream.write(event.text);
    if (event.type === "tool-call") {
      const args = Object.values(event.args).map((value) =>
        typeof value === "object" ? JSON.stringify(value) : value,
      );
      screen.say(`  → ${oneLine([event.name, ...args].join(" "))}`, "dim");
    } else {
      const gone = event.dropped ? `, and the oldest ${event.dropped} of them` : "";
      screen.say(`The context is full: the model forgets the code it read for earlier questions${gone}.`, "dim");
    }
    screen.wait("Thinking");
  };
  const conversation = chat.conversation(subject, model, !doubt);
  const started = performance.now();
  screen.wait("Thinking");
  const answer = await conversation.ask(question, { notes: notesFor(chat, question), signal, onEvent }).finally(() => {
    stream.end();
    chat.state.turns = conversation.turns;
  });
  for (const quote of answer.quotes) screen.print(quoteText(quote, screen.options()));
  for (const warning of answer.warnings) screen.say(warning, "yellow");
  addUsage(chat.usage, answer.usage);
  if (signal.aborted) return;
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  screen.say(`${answer.usage.modelCalls ? tokensUsed(answer.usage) : "From the cache"}; ${seconds} s`, "dim");
  if (answer.withdrawn.length && !doubt) await offerDismissals(chat, answer.withdrawn, answer.text);
}

/** Findings that the question names come whole, with their evidence; the others take a line each. */
function notesFor(chat: Chat, question: string): Note[] {
  const { review, focus } = chat.state;
  const findings = review ? chat.findings() : [];
  const numbers = question.match(/(?<![\w.:]|lines? )\d+(?!\w|\.\d)/g)?.map(Number) ?? [];
  const all = findings.map((finding, index) => {
    const doubt = chat.doubtAbout(finding);
    return { finding, label: `Finding ${index + 1}${doubt ? ` (${doubt})` : ""}`, number: index + 1 };
  });
  const named = all.filter(({ number }) => numbers.includes(number) || findings.length === 1);
  const fates = all.flatMap(({ label, finding }) => {
    const fate = chat.fateOf(finding);
    const reason = chat.dismissalOf(finding)?.reason;
    return fate ? `${label} has been ${fate}${reason ? ` (${reason})` : ""}.` : [];
  });
  const status = [
    review ? `The review is ${review.status}, with ${findings.length} findings.` : "No review has run.",
    ...(fates.length || !findings.length ? fates : ["All are open."]),
    focus ? `Speak only of ${focus}.` : "Any topic is welcome.",
  ];
  return [
    plainNote(`Status: ${status.join(" ")}`),
    ...named.map(({ label, finding }) => findingNote(label, finding)),
    ...all.filter((each) => !named.includes(each)).map(({ label, finding }) => findingLine(label, finding)),
  ];
}
