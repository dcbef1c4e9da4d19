export * from "./database.js";
export * from "./prune.js";
