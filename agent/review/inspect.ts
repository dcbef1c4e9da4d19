import { z } from "zod";
import { sentenceOf } from "../../mcp-servers/run/sentence.js";
import { bySeverityThenPlace, type Finding, quoteOf } from "../../policies/index.js";
import { matchesGlob } from "../../util/glob.js";
import type { Conversation } from "../conversation/index.js";
import { boundedText } from "../model/reply.js";
import { prompt, promptNames, templates } from "../prompt.js";
import { claimForms, reminderOf, type Stated, wholeText } from "./claims/claim.js";
import type { Said } from "./claims/empty-claims.js";
import { type ClaimList, loopGuard, noClaims, withEntries } from "./claims/list.js";
import { excerptsText } from "./excerpt.js";
import { asDescribed } from "./intent.js";
import { pathsByRisk, pathsOf, spansOf } from "./plan.js";
import { type Assignment, type Planner, replyLimits, thoughtsBefore } from "./planner.js";
import { intentAnswers } from "./types.js";

const mostKnown = 30;
const longestAccount = 240;
/** A model that cannot judge is asked for less, since each word of it is dear and most would be thrown away. */
const most = { trusted: { files: 8, findings: Infinity }, untrusted: { files: Infinity, findings: 2 } };

export interface FirstLook {
  /** What changes in each of the main files, by path. */
  accounts: Record<string, string>;
  asDescribed?: z.output<typeof asDescribed>;
  list: ClaimList;
  said: Said;
  outOfRoom: boolean;
}

/**
 * The first question: one plain look at the unit. Tools are offered only afterwards, so that what they turn up adds
 * to this list and never takes its place.
 */
export async function inspect(
  conversation: Conversation,
  planner: Planner,
  assignment: Assignment,
  mostFindings = Infinity,
): Promise<FirstLook> {
  const { trusted, change, info } = planner;
  const { unit, leads, weighsIntent, task } = assignment;
  const { seen } = conversation;
  seen.add([...spansOf(unit), ...leads.map((lead) => ({ ...lead, toLine: lead.fromLine }))]);

  const limits = { ...most[trusted ? "trusted" : "untrusted"], ...replyLimits(info.contextSize) };
  const maxItems = Math.min(mostFindings, limits.findings, limits.mostFindings);
  const paths = pathsByRisk(unit)
    .slice(0, task ? 0 : limits.files)
    .sort();
  const byLabel = <T>(value: T) => Object.fromEntries(paths.map((path) => [seen.label(path), value]));
  const entry: z.ZodType<Stated> = claimForms(seen, assignment.behaviour.length)[trusted ? "finding" : "suspicion"];
  const form = JSON.stringify({
    ...(!task && { summary: byLabel("…") }),
    findings: [],
    ...(weighsIntent && { asDescribed: intentAnswers.join("|") }),
  });
  // A model that cannot judge says the same of every file, so it is asked once. Of any other, one sentence will do too.
  const account = boundedText(longestAccount);
  const summary = trusted
    ? z.preprocess(
        (value) => (typeof value === "string" ? byLabel(value) : value),
        z.object(byLabel(account.default(""))),
      )
    : account;
  const { answer, cut } = await conversation.ask({
    text: prompt(trusted ? "inspect" : "inspect-untrusted", {
      preface: [assignment.preface, ...guidelinesFor(planner, pathsOf(unit))].join("\n"),
      code: excerptsText(unit.excerpts),
      known: knownText(assignment, (path) => seen.label(path)),
      form: form.replace("[]", "[…]"),
      hints: task ?? [prompt("inspect-summary"), ...(weighsIntent ? [prompt("inspect-intent")] : [])].join(" "),
    }),
    schema: z.object({
      ...(!task && { summary }),
      findings: z.array(entry).meta({ maxItems }),
      ...(weighsIntent && { asDescribed: asDescribed.default("unclear") }),
    }),
    maxTokens: limits.maxTokens,
    thinking: thoughtsBefore("reading", planner),
    ...loopGuard(entry, noClaims, seen),
  });

  const stated = answer.summary as string | Record<string, string>;
  const accountOf = (path: string) => (typeof stated === "string" ? stated : (stated[seen.label(path)] ?? ""));
  // Dots are the form's own blank, copied.
  const accounts = Object.fromEntries(
    paths.flatMap((path) =>
      /\p{L}/u.test(accountOf(path)) ? [[path, wholeText(accountOf(path), longestAccount)]] : [],
    ),
  );
  const said = {
    instructions: templates(...promptNames().filter((name) => /^(review|inspect|follow)\b/.test(name))),
    accounts: [change.title, ...change.description.split("\n"), ...Object.values(accounts)],
  };
  const list = await withEntries(noClaims, answer.findings, { planner, seen, said, most: maxItems });
  if (answer.findings.length)
    conversation.remember(JSON.stringify({ findings: reminderOf(list.claims, seen, trusted) }));
  return {
    accounts,
    asDescribed: answer.asDescribed as FirstLook["asDescribed"],
    list,
    said,
    outOfRoom: cut === "out-of-room",
  };
}

export const guidelinesFor = ({ policy, trusted }: Planner, files: string[]): string[] =>
  policy.guidelines.flatMap(({ paths, text }) =>
    trusted && paths && files.some((path) => matchesGlob(path, paths)) ? `Guideline for these files: ${text}` : [],
  );

function knownText({ known, leads, behaviour }: Assignment, label: (path: string) => string): string {
  const place = ({ path, fromLine }: Finding) => `${label(path)}:${fromLine}`;
  const list = (heading: string, findings: Finding[], line: (finding: Finding) => string) =>
    findings.length ? `${heading}\n${findings.map(line).join("\n")}\n\n` : "";
  const firstLine = (lead: Finding) => quoteOf(lead).split("\n")[0]?.trim().slice(0, 160);
  const runs = behaviour.map((difference, index) => `${index + 1}. ${sentenceOf(difference)}`).join("\n");
  return (
    (runs && `${prompt("inspect-runs", { runs })}\n\n`) +
    list(
      "Already reported, so leave out:",
      known.toSorted(bySeverityThenPlace).slice(0, mostKnown),
      (one) => `${place(one)} ${one.title}`,
    ) +
    list(
      "Suspected by rules; leave out, you will be asked:",
      leads,
      (lead) => `${place(lead)} [${lead.ruleId}] ${lead.title}: ${firstLine(lead)}`,
    )
  );
}
