export { headedDiff, onePrompt, perHunk } from "./baselines.js";
export { fillRun, type StageOptions } from "./fill.js";
export { commentsIn, describeRun, loadExchanges, loadRun, nameOf, runFiles, startRun, wasReviewed } from "./folder.js";
export { product } from "./product.js";
export { readableTranscript, record } from "./recorder.js";
export { openTokenizer, type Tokenizer, tokenSource, tokensSpent } from "./tokens.js";
export type * from "./types.js";
export { caseFailure, inShard, resultsOf, workThrough } from "./work.js";
