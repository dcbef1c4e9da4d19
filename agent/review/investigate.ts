import { z } from "zod";
import type { Change } from "../../mcp-servers/repo/index.js";
import type { ChangedUses } from "../../mcp-servers/symbols/index.js";
import {
  atLeast,
  bySeverityThenPlace,
  type Finding,
  type Policy,
  type Span,
  severities,
} from "../../policies/index.js";
import { estimateTokens } from "../model/index.js";
import { prompt } from "../prompt.js";
import type { ToolInfo, Tools } from "../tools/index.js";
import { type Call, callSchema, type Results, runCalls } from "./calls.js";
import { type Claim, claimsSchema, toClaims } from "./claim.js";
import { callsPerStep, inspect, replyLimits } from "./inspect.js";
import type { Unit } from "./plan.js";
import { type Reader, Transcript } from "./transcript.js";
import { listUses } from "./uses.js";
import { askVerdicts } from "./verdicts.js";

export interface Planner extends Reader {
  change: Change;
  policy: Policy;
  tools: Tools;
  /** The same tools, for the calls that the model chooses. */
  modelTools: Tools;
  system: string;
  /** Absent when the model may call no tools. */
  extraTools?: ToolInfo[];
  filter: boolean;
}

/** A unit with what programs found in and around it. */
export interface Assignment {
  unit: Unit;
  whole: boolean;
  known: Finding[];
  leads: Finding[];
  uses: ChangedUses[];
  /** How often the unit has been halved to make it fit. */
  splits: number;
}

export interface UnitResult {
  summary: string;
  asDescribed?: "yes" | "no" | "unclear";
  /** The leads, each with the confidence that the model gave it. */
  leads: Finding[];
  /** The engine had to close a reply for want of room. */
  hurried: boolean;
  /** What a limit kept the model from following up. */
  gaps: string[];
}

const fullList = "the model filled its list of findings, and there may be more";
const usesTokens = 700;
const contextPerLead = 1000;
const resultTokensPerStep = 3500;
/** For the functions around grave claims and leads. */
const contextTokens = 1500;
/** Kept free for the verdicts. */
const verdictTokens = 700;

/**
 * Reads one unit, follows it outward through the tools, then has its claims judged on what turned up.
 * They are added to `claims` as they are made, so that the caller still has them if a later step fails.
 */
export async function investigate(
  planner: Planner,
  { unit, whole, known, uses, ...assignment }: Assignment,
  claims: Claim[],
): Promise<UnitResult> {
  const { change, policy, tools, info, signal, extraTools } = planner;
  const transcript = new Transcript(planner, planner.system);
  const { seen } = transcript;
  const leads = assignment.leads.toSorted(bySeverityThenPlace).slice(0, Math.ceil(info.contextSize / contextPerLead));
  const unasked = assignment.leads.length - leads.length;
  const gaps = unasked ? [`${unasked} more suspicions from rules did not fit in the model's context`] : [];
  const offer = extraTools && { extraTools, ruleIds: [...new Set(leads.flatMap(({ ruleId }) => ruleId ?? []))] };
  const { maxTokens, mostFindings } = replyLimits(info.contextSize / 2);
  const room = () => Math.min(resultTokensPerStep, transcript.room() - maxTokens - verdictTokens);
  const reach = { head: change.head, seen, signal };

  const first = await inspect(transcript, unit, {
    change,
    policy,
    contextSize: info.contextSize,
    whole,
    offer,
    known,
    leads,
  });
  claims.push(...first.claims);
  if (first.full) gaps.push(fullList);
  /** Whether new code turned up after a claim was made. */
  let overtaken = false;
  let { calls } = first;
  const made = new Set<string>();
  const { steps } = policy.config.limits;
  for (let step = 1; offer && step <= steps; step++) {
    if (room() < 100) {
      if (calls.length || (step === 1 && uses.length))
        gaps.push("the model's context had no room to follow the change further");
      break;
    }
    // Names are settled first: the list of uses can bring a second file of the same name.
    calls = calls
      .map((call) => ("file" in call ? { ...call, file: seen.path(call.file) } : call))
      // A model that asks again for what it has been given is going in circles.
      .filter((call) => !made.has(JSON.stringify(call)) && made.add(JSON.stringify(call)));
    const listed = step === 1 ? listUses(uses, seen, Math.min(usesTokens, room() / 2)) : undefined;
    if (!listed && !calls.length) break;
    const left = room() - estimateTokens(listed?.text ?? "");
    const results = join(
      await runCalls(calls.slice(0, callsPerStep), { ...reach, tools: planner.modelTools, room: left }),
      listed,
    );
    if (results.crowded) made.clear();
    overtaken ||= results.novel && claims.length > 0;

    const more = step < steps;
    const ask = { calls: more ? ',"calls":[…]' : "" };
    const { answer } = await transcript.ask({
      text: prompt("follow", { results: results.text, ...ask }),
      essence: [prompt("follow", { results: "", ...ask }), results.essence],
      schema: z.strictObject({
        findings: claimsSchema(seen, mostFindings),
        ...(more && { calls: z.array(callSchema(seen, offer)).meta({ maxItems: callsPerStep }) }),
      }),
      maxTokens,
    });
    claims.push(...toClaims(answer.findings, seen));
    if (answer.findings.length >= mostFindings) gaps.push(fullList);
    calls = (answer.calls ?? []) as Call[];
  }

  // A second opinion with no new evidence removes nothing, so it is asked only when some has come.
  const grave = planner.filter ? claims.filter(({ severity }) => atLeast(severity, "high")) : [];
  const context = await runCalls(offer ? functionsAround([...leads, ...grave]) : [], {
    ...reach,
    tools,
    room: Math.min(contextTokens, transcript.room() - verdictTokens),
    unasked: true,
  });
  const doubted = planner.filter && (overtaken || context.novel) ? claims : [];
  const judged = leads.map((lead) => ({ ...lead }));
  const questions = [...doubted, ...judged];
  if (questions.length) {
    const stated = questions.map(({ path, fromLine, toLine, severity, title }) => ({
      path,
      fromLine,
      toLine,
      text: `${severity}: ${title}`,
    }));
    const verdicts = await askVerdicts(transcript, stated, context.novel ? context : undefined);
    for (const [index, claim] of questions.entries()) {
      claim.confidence = verdicts[index]?.confidence ?? 0;
      // A lead's severity is the rule's, or the team's, to set.
      if (verdicts[index]?.overstated && index < doubted.length)
        claim.severity = severities[severities.indexOf(claim.severity) + 1] ?? "low";
    }
  }
  return { summary: first.summary, asDescribed: first.asDescribed, leads: judged, hurried: transcript.hurried, gaps };
}

export const functionsAround = (spans: Span[]): Call[] =>
  spans.map(({ path, fromLine }) => ({ tool: "enclosing_function", file: path, line: fromLine }));

const join = (results: Results, more?: Results): Results => ({
  text: [results.text, more?.text].filter(Boolean).join("\n\n"),
  essence: [results.essence, more?.essence],
  novel: results.novel || more !== undefined,
  crowded: results.crowded,
});
