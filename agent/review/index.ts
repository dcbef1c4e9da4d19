export { amended, blockersIn, gradeOf, withWaived } from "./conclude.js";
export { filterClaims } from "./filter-claims.js";
export { checkModel, modelCheckKind, type Standing, standingOf } from "./first-use/check.js";
export { review } from "./review.js";
export * from "./types.js";
export { confidenceFloor } from "./verdicts.js";
