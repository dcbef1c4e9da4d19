// All that needs no package. `glob.ts` and `issues.ts` load one, so they are imported by their own names.
export * from "./closing.js";
export * from "./collections.js";
export * from "./days.js";
export * from "./errors.js";
export * from "./files.js";
export * from "./hash.js";
export * from "./http.js";
export * from "./keys.js";
export * from "./memoize.js";
export * from "./random.js";
export type * from "./store.js";
export * from "./text.js";
