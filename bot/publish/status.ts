import { failsReview, type Review } from "../../agent/review/index.js";
import type { Severity } from "../../policies/index.js";
import type { Status } from "../forges/index.js";

/** Without `failOn`, findings are advice. A review that is not complete never passes. */
export function statusOf(review: Review, failOn?: Severity): Status {
  const { length } = review.findings;
  const found = `${length || "No"} finding${length === 1 ? "" : "s"}`;
  if (review.status === "incomplete") return { state: "error", description: `Incomplete review. ${found} so far.` };
  if (failOn && failsReview(review, failOn)) {
    return { state: "failure", description: `${found}. Severity ${failOn} or above fails.` };
  }
  if (review.status !== "complete") {
    return { state: "error", description: `The model failed its first-use check. ${found} without it.` };
  }
  return { state: "success", description: `${found}${review.provenance.model ? "" : ", without a model"}.` };
}
