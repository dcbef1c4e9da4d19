export * from "./events.js";
export * from "./explain.js";
export * from "./kinds.js";
export * from "./traces.js";
