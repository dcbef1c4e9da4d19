export { type Call, toolsPrompt } from "./calls.js";
export { type Answer, Conversation, type ModelAccess, tokensOf } from "./conversation.js";
export { Meter, type MeterEvent, noUsage, type Usage } from "./meter.js";
export { type CallContext, type Results, runCalls } from "./results.js";
export { named, type Place, Seen } from "./seen.js";
