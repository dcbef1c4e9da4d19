export * from "./events.js";
export * from "./explain.js";
export * from "./traces.js";
