import { z } from "zod";
import type { ScriptResult } from "../../mcp-servers/run/index.js";
import type { ChangedUses } from "../../mcp-servers/symbols/index.js";
import { isGrave, overlaps } from "../../policies/index.js";
import { issueText } from "../../util/issues.js";
import { type Call, type Conversation, type Results, toolsPrompt } from "../conversation/index.js";
import { estimateTokens } from "../model/index.js";
import { prompt } from "../prompt.js";
import { type Claim, claimForms, type Regrading, reminderOf, type Stated } from "./claims/claim.js";
import { type ClaimList, loopGuard, withEntries, withGap } from "./claims/list.js";
import type { FirstLook } from "./inspect.js";
import { pathsOf, touches } from "./plan.js";
import { type Assignment, type Planner, replyLimits, thoughtsBefore } from "./planner.js";
import { listReliedOn, listUses } from "./uses.js";
import { showFunctionsAround, verdictTokens } from "./verdicts.js";

const usesTokens = 700;
const reliedOnTokens = 500;
const editResultTokens = 900;
/** For the functions around grave claims and leads. */
const aroundTokens = 1500;
/** A model that cannot judge gets one short round. */
const most = {
  trusted: { steps: Infinity, resultTokens: 3500, findings: Infinity },
  untrusted: { steps: 1, resultTokens: 800, findings: 1 },
};
const noRoom = "the model's context had no room to follow the change further";

export interface Followed {
  list: ClaimList;
  /** Whether some claim was last stated before new code turned up. */
  newEvidence: boolean;
  outOfRoom: boolean;
}

/** Shows the model where the changed names are used, and runs its calls. After each result it may add claims and revise them. */
export async function followOutward(
  conversation: Conversation,
  planner: Planner,
  { unit, uses, leads, behaviour, isPart, isEdit }: Assignment,
  first: Pick<FirstLook, "list" | "said">,
): Promise<Followed> {
  const { trusted, info, policy, change } = planner;
  const { seen } = conversation;
  const limits = { ...most[trusted ? "trusted" : "untrusted"], ...replyLimits(info.contextSize / 2) };
  // An edit is followed as far as its size warrants.
  const resultTokens = Math.min(limits.resultTokens, isEdit ? Math.max(editResultTokens, unit.tokens) : Infinity);
  const room = () => Math.min(resultTokens, info.contextSize - conversation.tokens - limits.maxTokens - verdictTokens);
  const offered = planner.offered.filter(
    ({ name }) => (name !== "explain_rule" || leads.length) && (name !== "read_diff" || isPart),
  );
  const invitation = prompt("follow-outward", {
    tools: toolsPrompt(offered),
    revise: trusted ? prompt("follow-revise") : "",
  }).trim();

  let followed: Followed = { list: first.list, newEvidence: false, outOfRoom: false };
  if (room() < estimateTokens(invitation)) return { ...followed, list: withGap(first.list, noRoom) };
  const runs: ScriptResult[] = [];
  const olderThanCode = new Set<Claim>();

  async function turn(results: Results, calls?: z.ZodType<Call[]>): Promise<Call[]> {
    const before = followed.list;
    const { numbered, regrading, suspicion } = claimForms(seen, behaviour.length);
    const entry: z.ZodType<Stated | Regrading> = !trusted
      ? suspicion
      : before.claims.length
        ? z.union([numbered, regrading], { error: faultOfFirstForm })
        : numbered;
    const maxItems = Math.min(limits.findings, limits.mostFindings + before.claims.length);
    const { answer, cut } = await conversation.ask({
      text: prompt("follow", {
        results: results.text,
        last: calls ? "" : "This is your last turn. ",
        calls: calls ? ',"calls":[none if you have seen enough]' : "",
      }),
      schema: z.object({ findings: z.array(entry).meta({ maxItems }), ...(calls && { calls: calls.default([]) }) }),
      maxTokens: limits.maxTokens,
      thinking: thoughtsBefore("reading", planner),
      ...loopGuard(entry, before, seen),
    });
    const list = await withEntries(before, answer.findings, { planner, seen, said: first.said, most: maxItems });
    const findings = reminderOf(
      list.claims.filter((claim) => !before.claims.includes(claim)),
      seen,
      trusted,
    );
    if (answer.findings.some((one) => "at" in one)) conversation.remember(JSON.stringify({ ...answer, findings }));
    runs.push(...results.data.filter(isRun));
    if (results.novel) for (const claim of before.claims) olderThanCode.add(claim);
    followed = {
      list,
      newEvidence: list.claims.some((claim) => olderThanCode.has(claim)),
      outOfRoom: followed.outOfRoom || cut === "out-of-room",
    };
    return (answer.calls ?? []) as Call[];
  }

  const reliedOn = trusted
    ? await planner.tools.call<{ changed: ChangedUses[] }>(
        "find_relied_on",
        { paths: pathsOf(unit) },
        planner.access.signal,
      )
    : undefined;
  if (reliedOn && !reliedOn.data)
    throw new Error(`the search for what the new code relies on failed: ${reliedOn.text}`);
  const listed = [
    listUses(uses, seen, Math.min(usesTokens, room() / 2)),
    listReliedOn(
      reliedOn?.data?.changed.filter(({ at }) => touches(unit, at)) ?? [],
      seen,
      Math.min(reliedOnTokens, room() / 4),
    ),
  ]
    .join("\n\n")
    .trim();
  const grave = first.list.claims.filter(isGrave);
  const around = await showFunctionsAround([...leads, ...grave], {
    tools: planner.tools,
    head: change.head,
    seen,
    room: Math.min(aroundTokens, room() / 3),
    signal: planner.access.signal,
  });
  const opening = {
    ...around,
    text: [invitation, listed, around.text].filter(Boolean).join("\n\n"),
    novel: listed !== "" || around.novel,
  };
  const steps = Math.min(limits.steps, policy.config.limits.steps);
  const finished = await conversation.explore(opening, {
    tools: planner.modelTools,
    head: change.head,
    offered,
    steps,
    room,
    turn,
  });
  const list = { ...followed.list, claims: followed.list.claims.map((claim) => withProof(claim, runs)) };
  return { ...followed, list: finished ? list : withGap(list, noRoom) };
}

/** "Invalid input" would not tell the model what to mend. */
function faultOfFirstForm({ errors }: { errors: z.core.$ZodIssue[][] }): string {
  const first = errors[0]?.[0];
  return first ? issueText(first) : "";
}

const isRun = (data: unknown): data is ScriptResult => Boolean((data as Partial<ScriptResult> | undefined)?.proof);

function withProof(claim: Claim, runs: ScriptResult[]): Claim {
  const run = runs.findLast(({ at }) => overlaps(at, claim));
  return run ? { ...claim, proof: run.proof } : claim;
}
