export { inertAnswer } from "./answer-text.js";
export { commandsOn, type Utterance } from "./commands.js";
export * from "./dismissals.js";
export * from "./notes.js";
export { dismissalsOnPage } from "./on-page.js";
export { accessRefusal, findingIn, type Response, respond, type Situation } from "./respond.js";
