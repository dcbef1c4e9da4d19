export type { Clones, PullCase } from "./aacr/clones.js";
export { openPull } from "./aacr/clones.js";
export { exportComments, importedComments } from "./aacr/comment-files.js";
export { loadDataset, publicDataset, select } from "./aacr/dataset.js";
export { saveText } from "./files.js";
export { judgeRuns, loadJudged } from "./judge/index.js";
export { type Summary, scoresPage, scoresSummary, summaryPage, summaryText } from "./report/index.js";
export { fillRun, loadRun, onePrompt, openTokenizer, perHunk, product, type Shard, type System } from "./run/index.js";
export { compareRuns, scoreRuns } from "./score/index.js";
