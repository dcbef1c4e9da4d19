export * from "./alert.js";
export * from "./decide.js";
