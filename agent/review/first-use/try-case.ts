import { changeBetween, memorySnapshot } from "../../../mcp-servers/repo/index.js";
import { barsApproval, cites, lineSpan, loadPolicy, operatorDefaults, widened } from "../../../policies/index.js";
import { closing, memoize } from "../../../util/index.js";
import { Conversation, type ModelAccess } from "../../conversation/index.js";
import { PastLimit } from "../../model/failures.js";
import type { ModelInfo } from "../../model/index.js";
import { connectTools } from "../../tools/index.js";
import { nothingFound } from "../assign.js";
import type { Claim } from "../claims/claim.js";
import { inspect } from "../inspect.js";
import { planUnits, type Unit } from "../plan.js";
import { createPlanner, type Thinking } from "../planner.js";
import { intentText } from "../preface.js";
import { confidenceFloor, weigh } from "../verdicts.js";
import type { CheckCase } from "./cases.js";

export type Result = "right" | "miss" | "false alarm" | "unfinished";

export interface Attempt {
  result: Result;
  /** Goes on to the verdicts, with thinking. */
  afterThought(): Promise<Result>;
}

/** Enough to show whether the fault is seen, and to keep a talkative model's check short. */
const mostFindings = 2;

const changeOf = memoize(
  ({ title, base, head }: CheckCase) =>
    changeBetween(memorySnapshot("base", base), memorySnapshot("head", head), [...head.keys()], { title }),
  new WeakMap(),
);

/** Has the model take a review's first look at a case, with the review's own prompts and checks. */
export async function tryCase(
  item: CheckCase,
  access: ModelAccess,
  info: ModelInfo,
  thinking: Thinking,
): Promise<Attempt> {
  const change = await changeOf(item);
  const policy = await loadPolicy(change.policyFiles);
  await using tools = closing(await connectTools(change, policy, { operator: operatorDefaults }));
  try {
    const settings = { trusted: true, thinking, follow: false, filter: true, isWaived: () => false, emit: () => {} };
    const planner = createPlanner({
      ...settings,
      access: { ...access, meter: undefined },
      info,
      change,
      policy,
      tools,
    });
    const [unit] = (await planUnits(change, change.files, { tools, budget: Infinity, widen: true })) as [Unit];
    const conversation = new Conversation(access, { system: planner.system, fresh: true });
    const assignment = { ...nothingFound, unit, preface: intentText(change), weighsIntent: false };
    const { claims } = (await inspect(conversation, planner, assignment, mostFindings)).list;
    return {
      result: resultOf(item, claims),
      afterThought: async () =>
        resultOf(
          item,
          (await weigh(conversation, { ...planner, thinking: "verdicts" }, { claims, leads: [] }, true)).claims,
        ),
    };
  } catch (error) {
    // Running on past the limit is the model's own failing, whereas any other error may be its server's.
    if (!(error instanceof PastLimit)) throw error;
    return { result: "unfinished", afterThought: async () => "unfinished" };
  }
}

/** An alarm is a claim that would keep a change from approval. */
function resultOf({ at, faulty }: CheckCase, claims: Claim[]): Result {
  const alarms = claims.filter(
    (claim) =>
      claim.confidence >= confidenceFloor.balanced && barsApproval(claim) && claim.category !== "maintainability",
  );
  if (!faulty) return alarms.length ? "false alarm" : "right";
  const fault = widened(lineSpan(at.path, at.line), 1);
  return alarms.some((claim) => cites(claim, fault)) ? "right" : "miss";
}
