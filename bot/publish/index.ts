export { prose } from "./comment.js";
export { type Placement, type Posted, type Publication, syncInline } from "./inline.js";
export { type Page, readPage } from "./posted.js";
export { ruleUrls, shippedRules } from "./rule-links.js";
export { statusOf } from "./status.js";
export { type Summary, summaryOf, syncSummary } from "./summary.js";
