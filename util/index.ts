// All that needs no package. `glob.ts` loads one, so it is imported by its own name.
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
