import type { Change } from "../mcp-servers/repo/index.js";
import { loadPolicy } from "../policies/index.js";
import { closing } from "../util/index.js";
import { review } from "./review/review.js";
import type { Review, ReviewOptions } from "./review/types.js";
import { connectTools, type ToolOptions } from "./tools/index.js";

export interface RunOptions extends Omit<ReviewOptions, "tools" | "policy">, Omit<ToolOptions, "ownOnly"> {
  /** Read from the change when absent. */
  policy?: ReviewOptions["policy"];
  localGuidelines?: string;
}

/** The change's own policy and tool servers. Only a model has a use for the operator's. */
export async function openTools(change: Change, options: RunOptions) {
  const policy = options.policy ?? (await loadPolicy(change.policyFiles, options.localGuidelines));
  const { operator, reports, build, run, store, model } = options;
  return {
    policy,
    tools: await connectTools(change, policy, { operator, reports, build, run, store, ownOnly: !model }),
  };
}

/** `review`, with those. */
export async function reviewChange(change: Change, options: RunOptions): Promise<Review> {
  const opened = await openTools(change, options);
  await using tools = closing(opened.tools);
  return await review(change, { ...options, policy: opened.policy, tools });
}
