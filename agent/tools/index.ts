export { connectTools, serverTools } from "./connect.js";
export type * from "./types.js";
