export { answerQuestion } from "./answer-question.js";
export { Conversation } from "./conversation.js";
export { findingLine, findingNote, plainNote } from "./notes.js";
export { wordsOnly } from "./turns.js";
export type * from "./types.js";
