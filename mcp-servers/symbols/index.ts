export { createSymbols } from "./files.js";
export { languageOf } from "./languages/index.js";
export { parse, spanOf } from "./parse.js";
export { symbolTools } from "./tools/index.js";
export type * from "./types.js";
