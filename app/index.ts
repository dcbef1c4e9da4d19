import type { Review, ReviewOptions } from "../agent/review/index.js";
import { reviewChange } from "../agent/run.js";
import type { AnalyzerOptions } from "../mcp-servers/analyzers/index.js";
import { type ChangeSource, openChange } from "../mcp-servers/repo/index.js";
import { closing } from "../util/index.js";
import { runsCode } from "./current-change.js";
import { defaultHome, type ModelChoice, openSession } from "./session.js";

export { type Format, formatReview } from "../agent/report/index.js";
export type { Dismissal, FileCoverage, Review, ReviewEvent, Usage } from "../agent/review/index.js";
export type { Category, Evidence, Finding, Severity } from "../policies/index.js";
export { InputError } from "../util/index.js";
export type { ChangeSource, ModelChoice };

export interface Options
  extends Pick<ReviewOptions, "trustModel" | "dismissals" | "signal" | "onEvent">,
    Pick<AnalyzerOptions, "build" | "reports"> {
  /** False runs only what needs no model. Absent, it is the operator's configured model or the default Qwen. */
  model?: ModelChoice | false;
  /** Where models and caches are kept. The platform's data folder when absent. */
  home?: string;
  /** Run the changed code in the sandbox. By default, only with a model and when the change is checked out. */
  run?: boolean;
}

/** Reviews a change. It rejects only for bad input; any other failure, or an abort, gives an incomplete review. */
export async function review(source: ChangeSource, options: Options = {}): Promise<Review> {
  const { home = defaultHome(), model = {}, trustModel, ...rest } = options;
  await using session = closing(await openSession({ home, model, trustModel, run: options.run }));
  await using change = closing(await openChange({ ...source, repo: source.repo ?? "." }));
  return await reviewChange(change, { ...session, ...rest, run: runsCode(change, session) });
}
