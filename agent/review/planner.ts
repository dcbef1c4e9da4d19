import { type Draft, findingBuilder } from "../../mcp-servers/analyzers/build-finding.js";
import type { Change } from "../../mcp-servers/repo/index.js";
import type { ChangedUses } from "../../mcp-servers/symbols/index.js";
import type { Finding, Policy } from "../../policies/index.js";
import { clip, sha256 } from "../../util/index.js";
import type { ModelAccess } from "../conversation/index.js";
import type { ModelInfo, ThinkingMode } from "../model/index.js";
import { prompt, promptsHash } from "../prompt.js";
import type { OfferedTool, Tools } from "../tools/index.js";
import { offeredTo } from "../tools/offer.js";
import type { Unit } from "./plan.js";
import type { Difference } from "./runs/index.js";
import { type SurroundingsOf, surroundingsIn } from "./surroundings.js";
import type { ReviewEvent } from "./types.js";

/** The steps before which a model thinks. */
export type Thinking = Exclude<ThinkingMode, "auto">;

interface PlannerOptions {
  access: ModelAccess;
  info: ModelInfo;
  change: Change;
  policy: Policy;
  tools: Tools;
  /** Whether the model may judge. Any model may describe and suspect. */
  trusted: boolean;
  thinking: Thinking;
  /** Whether the model may look beyond the diff. */
  follow: boolean;
  /** Whether claims get a verdict. */
  filter: boolean;
  isWaived(finding: Finding): boolean;
  emit(event: ReviewEvent): void;
}

/** What every unit of one review is read with. */
export interface Planner extends PlannerOptions {
  /** Fixed text comes first and is the same for every unit, so that it is evaluated once. */
  system: string;
  notes: string[];
  /** The same tools, for the calls that the model chooses. */
  modelTools: Tools;
  offered: OfferedTool[];
  surroundingsOf: SurroundingsOf;
  build(draft: Draft): Promise<Finding>;
}

/** A unit with what programs found in and around it. */
export interface Assignment {
  unit: Unit;
  /** What the change says of itself, and a map of what the unit does not show. */
  preface: string;
  /** Whether some of the change is not in the unit. */
  isPart?: boolean;
  /** Whether the rest of the change, with the code around it, was read in an earlier review. */
  isEdit?: boolean;
  /** Asked in place of an account of each file. */
  task?: string;
  /** Whether the model is to say if the change is as described. */
  weighsIntent: boolean;
  known: Finding[];
  /** Claims of an earlier reading that the unit may have mended. */
  carried?: Finding[];
  leads: Finding[];
  uses: ChangedUses[];
  behaviour: Difference[];
}

export function createPlanner(options: PlannerOptions): Planner {
  const { access, info, change, policy, trusted, follow } = options;
  const watched = (by: "model" | "planner") => access.meter?.watch(options.tools, by) ?? options.tools;
  const tools = watched("planner");
  const surroundingsOf = surroundingsIn(change, tools);

  // Guidelines say how to judge, so a model that may not judge is spared them.
  const guidelines = trusted ? policy.guidelines.flatMap(({ paths, text }) => (paths ? [] : text)).join("\n\n") : "";
  const longest = Math.min(8000, Math.floor(info.contextSize / 4));
  const cut = guidelines.length > longest;
  const rest = guidelines && `\n\nThe team's guidelines:\n${clip(guidelines, longest, "\n[cut]")}`;
  return {
    ...options,
    tools,
    system: prompt(trusted ? "review" : "review-untrusted") + rest,
    notes: cut ? [`The model read only the first ${longest} characters of the guidelines.`] : [],
    modelTools: watched("model"),
    offered: follow ? offeredTo(tools, trusted) : [],
    surroundingsOf,
    build: findingBuilder(change, async (span) => (await surroundingsOf(span)).symbol),
  };
}

/** A hash of the model and of all but the code that shapes its answers. */
export function readerOf(planner: Planner, task?: string): string {
  const { info, access, policy, system, thinking, follow, filter, offered } = planner;
  const tools = offered.map(({ name }) => name);
  return sha256([
    info.id,
    info.temperature,
    info.contextSize,
    policy.config.limits.steps,
    access.scope,
    promptsHash(),
    system,
    task,
    thinking,
    thoughtsBefore("verdicts", planner),
    follow,
    filter,
    tools,
  ]);
}

/** The budget for thoughts before a step, if it has one. */
export const thoughtsBefore = (step: "verdicts" | "reading", { thinking, info }: Pick<Planner, "thinking" | "info">) =>
  thinking === "all" || thinking === step ? info.thinking?.tokens : undefined;

/** What one finding takes to write, with room to spare. */
const tokensPerFinding = 220;

/** A reply gets a quarter of the context at most, and as many findings as fit in it. */
export function replyLimits(contextSize: number) {
  const maxTokens = Math.min(4000, Math.floor(contextSize / 4));
  return { maxTokens, mostFindings: Math.max(1, Math.floor((maxTokens - 300) / tokensPerFinding)) };
}
