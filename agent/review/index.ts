export { filterClaims } from "./filter-claims.js";
export { failsReview, review } from "./review.js";
export type * from "./types.js";
export { confidenceFloor } from "./verdicts.js";
