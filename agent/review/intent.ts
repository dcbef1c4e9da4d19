import { z } from "zod";
import type { Finding } from "../../policies/index.js";
import { sha256 } from "../../util/index.js";
import { Conversation } from "../conversation/index.js";
import { boundedText } from "../model/reply.js";
import { prompt } from "../prompt.js";
import { wholeText } from "./claims/claim.js";
import type { Facts } from "./facts.js";
import { type Planner, thoughtsBefore } from "./planner.js";
import { intentText, isDescribed, shortList, unreadNote } from "./preface.js";
import type { ReadChange } from "./read-change.js";
import { intentAnswers } from "./types.js";

const longestSummary = 400;

export const asDescribed = z.enum(intentAnswers);

interface Weighed {
  /** A hash of the description that was weighed. */
  description: string;
  summary: string;
  matches?: z.output<typeof asDescribed>;
}

/** Whether the change does what it says, and what it does as a whole. */
export async function weighIntent(planner: Planner, read: ReadChange, findings: Finding[]): Promise<Facts> {
  const { change, access } = planner;
  const { walkthrough = [] } = read.facts;
  const description = sha256(intentText(change));
  const stored = await access.store?.get<Weighed>("intent", read.key);
  let weighed: Weighed;
  if (stored?.description === description) weighed = stored;
  // Committing reviewed work adds a message, and no reason to ask again.
  else if (stored && read.recalled && change.fromCommits && (stored.matches ?? "yes") === "yes")
    weighed = { description, summary: stored.summary };
  else {
    const answer =
      read.asDescribed || !isDescribed(change)
        ? { summary: "", asDescribed: read.asDescribed }
        : await ask(planner, read, findings);
    weighed = { description, summary: answer.summary, matches: answer.asDescribed };
    await access.store?.put("intent", read.key, weighed);
  }
  const { summary, matches } = weighed;
  const accounts = walkthrough.map(({ text }) => text);
  return {
    account: summary || (accounts.length === 1 ? accounts[0] : undefined),
    intent: matches && { matches, note: summary || accounts.slice(0, 3).join(" ") },
  };
}

/** No part of a larger change can tell whether something promised is missing, so their accounts and findings are asked. */
async function ask(planner: Planner, { facts }: ReadChange, findings: Finding[]) {
  const { change, access, info } = planner;
  const accounts = (facts.walkthrough ?? []).map(({ paths, text }) => `- ${paths[0]}: ${text}`);
  const told = new Set(facts.walkthrough?.flatMap(({ paths }) => paths));
  const others = change.files.flatMap((file) =>
    told.has(file.path) ? [] : `- ${file.path} (${unreadNote(file) ?? file.status})`,
  );
  const titles = findings.map(({ title }) => `- ${title}`);
  const { answer } = await new Conversation(access).ask({
    text: prompt("intent", {
      intent: intentText(change),
      answers: intentAnswers.join("|"),
      parts: shortList([...accounts, ...others], Math.min(6000, info.contextSize)),
      findings: titles.length ? `\nWhat was found wrong:\n${shortList(titles, 1500)}\n` : "",
    }),
    schema: z.object({ summary: boundedText(longestSummary), asDescribed }),
    maxTokens: 400,
    thinking: thoughtsBefore("verdicts", planner),
  });
  return { ...answer, summary: wholeText(answer.summary, longestSummary) };
}
