export { datasetClaims, generatedClaims } from "./claims.js";
export { filterSummary, runFilter } from "./score.js";
