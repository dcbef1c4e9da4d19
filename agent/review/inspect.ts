import { z } from "zod";
import type { Change } from "../../mcp-servers/repo/index.js";
import { type Finding, matchesGlob, type Policy, type Span } from "../../policies/index.js";
import { prose } from "../model/index.js";
import { prompt } from "../prompt.js";
import type { ToolInfo } from "../tools/index.js";
import { type Call, callSchema, type Offer, toolsPrompt } from "./calls.js";
import { claimsSchema, toClaims } from "./claim.js";
import { excerptsText } from "./excerpt.js";
import { asDescribed, intentText } from "./intent.js";
import { pathsOf, type Unit } from "./plan.js";
import type { Transcript } from "./transcript.js";

const mostKnown = 12;
export const callsPerStep = 4;
/** What one finding takes to write, with room to spare. */
const tokensPerFinding = 220;

/** Fixed text comes first and is the same for every unit, so that it is evaluated once. */
export function systemPrompt(policy: Policy, contextSize: number, extraTools?: ToolInfo[]) {
  const guidelines = policy.guidelines.flatMap(({ paths, text }) => (paths ? [] : text)).join("\n\n");
  const longest = Math.min(8000, Math.floor(contextSize / 4));
  const cut = guidelines.length > longest;
  const fixed = prompt("review", { tools: extraTools ? `\n${toolsPrompt(extraTools)}` : "" }).trim();
  const rest = guidelines && `\n\nThe team's guidelines:\n${guidelines.slice(0, longest)}${cut ? "\n[cut]" : ""}`;
  return {
    text: fixed + rest,
    note: cut ? `The model read only the first ${longest} characters of the guidelines.` : undefined,
  };
}

/** A reply gets a quarter of the context at most, and as many findings as fit in it. */
export function replyLimits(contextSize: number) {
  const maxTokens = Math.min(4000, Math.floor(contextSize / 4));
  return { maxTokens, mostFindings: Math.max(1, Math.floor((maxTokens - 300) / tokensPerFinding)) };
}

export const spansOf = ({ excerpts }: Unit): Span[] =>
  excerpts.flatMap(({ file, lines }) =>
    // A removed line is cited by the line that now stands in its place.
    lines.map(({ newLine }) => ({ path: file.path, fromLine: Math.max(1, newLine), toLine: Math.max(1, newLine) })),
  );

export interface Briefing {
  change: Change;
  policy: Policy;
  contextSize: number;
  /** Whether this unit is all of the change. */
  whole: boolean;
  /** Absent when the model may call no tools. */
  offer?: Offer;
  known: Finding[];
  leads: Finding[];
}

/** The first question of a transcript: one plain look at the unit. */
export async function inspect(transcript: Transcript, unit: Unit, briefing: Briefing) {
  const { change, policy, whole, offer, known, leads } = briefing;
  const { seen } = transcript;
  seen.add(spansOf(unit));
  seen.add(leads.map((lead) => ({ ...lead, toLine: lead.fromLine })));

  const scoped = policy.guidelines.filter(
    ({ paths }) => paths && pathsOf(unit).some((path) => matchesGlob(path, paths)),
  );
  // A part is shown the title alone: descriptions grow with each push, and would void every stored unit.
  const intent = [
    whole ? intentText(change) : `One part of a larger change. ${intentText({ title: change.title, description: "" })}`,
    ...scoped.map(({ text }) => `Guideline for these files: ${text}`),
  ].join("\n");
  const list = (heading: string, findings: Finding[], line: (finding: Finding) => string) =>
    findings.length ? `${heading}\n${findings.map(line).join("\n")}\n\n` : "";
  const render = (numbered: boolean) => {
    const place = ({ path, fromLine }: Finding) => `${seen.label(path)}:${numbered ? fromLine : ""}`;
    const excerpts = excerptsText(unit.excerpts);
    const explain = offer ? ' ({"tool":"explain_rule","id":"…"} gives the reason for a rule)' : "";
    return prompt("inspect", {
      intent,
      code: numbered ? excerpts : excerpts.replace(/^\d+/gm, ""),
      known:
        list("Already reported, so leave out:", known.slice(0, mostKnown), (f) => `${place(f)} ${f.title}`) +
        list(
          `Suspected by rules; leave out, you will be asked${explain}:`,
          leads,
          (lead) =>
            `${place(lead)} [${lead.ruleId}] ${lead.title}: ${lead.evidence[0]?.quote.split("\n")[0]?.trim().slice(0, 160)}`,
        ),
      calls: offer ? ',"calls":[…]' : "",
      described: whole ? ',"asDescribed":"yes|no|unclear"' : "",
      describedHint: whole ? ". asDescribed: bugs aside, is this the change that was described?" : "",
    });
  };

  const { maxTokens, mostFindings } = replyLimits(briefing.contextSize);
  const schema = z.strictObject({
    summary: prose(240),
    findings: claimsSchema(seen, mostFindings),
    ...(offer && { calls: z.array(callSchema(seen, offer)).meta({ maxItems: callsPerStep }) }),
    ...(whole && { asDescribed }),
  });
  const { answer } = await transcript.ask({ text: render(true), essence: render(false), schema, maxTokens });
  return {
    summary: answer.summary,
    claims: toClaims(answer.findings, seen),
    full: answer.findings.length === mostFindings,
    calls: (answer.calls ?? []) as Call[],
    asDescribed: answer.asDescribed as z.output<typeof asDescribed> | undefined,
  };
}
