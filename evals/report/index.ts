export { summaryPage } from "./page.js";
export { scoresSummary } from "./scores.js";
export { scoresPage } from "./scores-page.js";
export { figure, gapNotes, type Summary, summaryText, tokenNote, wilsonNote } from "./summary.js";
