export { amended, blockersIn, failsReview, gradeOf } from "./conclude.js";
export { filterClaims } from "./filter-claims.js";
export { checkModel, type Standing, standingOf } from "./first-use/check.js";
export { review } from "./review.js";
export type * from "./types.js";
export { confidenceFloor } from "./verdicts.js";
