export { type Cost, costsOf, type Gap, gapsOf } from "./cost.js";
export { type Estimate, proportion } from "./estimate.js";
export { samePlace } from "./match.js";
export { type Metric, type MetricName, metricList, type ScoredComment } from "./pull.js";
export { compareRuns, type Score, type Scores, scoreRuns } from "./runs.js";
