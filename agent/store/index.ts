export * from "./database.js";
export * from "./prune.js";
export * from "./types.js";
