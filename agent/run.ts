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

/** `review`, with the change's own policy and tool servers. */
export async function reviewChange(change: Change, options: RunOptions): Promise<Review> {
  const policy = options.policy ?? (await loadPolicy(change.policyFiles, options.localGuidelines));
  const { operator, reports, build, run, store } = options;
  const ownOnly = !options.model;
  await using tools = closing(await connectTools(change, policy, { operator, reports, build, run, store, ownOnly }));
  return await review(change, { ...options, policy, tools });
}
