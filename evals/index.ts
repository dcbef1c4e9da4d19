export { openPull, type PullCase } from "./aacr/clones.js";
export { exportComments, importedComments } from "./aacr/comment-files.js";
export { loadDataset, publicDataset, select } from "./aacr/dataset.js";
export { interleaved, openCase } from "./breakage/cases.js";
export { breakageCases } from "./breakage/generate.js";
export { breakageSummary, casesSummary, scoreBreakage } from "./breakage/score.js";
export { originsOf } from "./commits.js";
export { saveText } from "./files.js";
export { datasetClaims, generatedClaims } from "./filter/claims.js";
export { filterSummary, runFilter } from "./filter/score.js";
export { buildHistoryCases, loadHistoryCases } from "./history/cases.js";
export { judgeRuns, loadJudged, requireSoundJudge } from "./judge/index.js";
export { pickCases } from "./regressions/cases.js";
export { isGap, runRegressions } from "./regressions/run.js";
export { regressionSummary } from "./regressions/summary.js";
export { type Summary, scoresPage, scoresSummary, summaryPage, summaryText } from "./report/index.js";
export {
  fillRun,
  loadRun,
  onePrompt,
  openTokenizer,
  perHunk,
  product,
  type RunSettings,
  type Shard,
  type System,
} from "./run/index.js";
export { compareRuns, scoreRuns } from "./score/index.js";
