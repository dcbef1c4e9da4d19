export { wasTouched } from "./anchor.js";
export { publicText } from "./comment.js";
export { answerCopies, replyPosts } from "./replies.js";
export { reviewedOf } from "./reviewed.js";
export { shippedRules } from "./rule-links.js";
export { appliesTo, blockers, dueStatus, type Subject, standingOf, statusChanges } from "./status.js";
export { summaryBody } from "./summary.js";
export { newThreads, type Placement, type Posted, settleThreads } from "./threads.js";
