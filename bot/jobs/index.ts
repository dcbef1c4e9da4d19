export type { Job, Pauses } from "./job.js";
export { pollSite, startServing } from "./poll.js";
export { checkQueued, hasWork, hint, hintOpen, hintWaiting, type Rest, waitingJobs } from "./queue.js";
export { repeat, runJobs } from "./runner.js";
