export { syncRequest } from "./sync.js";
export type { AnswerQuestion, Shared } from "./visit.js";
