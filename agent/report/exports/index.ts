export { toCodeQuality } from "./code-quality.js";
export { toRdjson } from "./rdjson.js";
export { toSarif } from "./sarif.js";
