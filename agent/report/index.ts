import { toCodeQuality } from "./exports/code-quality.js";
import { toRdjson } from "./exports/rdjson.js";
import { toSarif } from "./exports/sarif.js";
import type { Format } from "./formats.js";
import { reviewLines } from "./line.js";
import { reviewMarkdown } from "./markdown.js";
import { reviewText } from "./text.js";
import type { Report, TextOptions } from "./types.js";

export * from "./finding-text.js";
export * from "./formats.js";
export * from "./inert.js";
export * from "./markdown.js";
export * from "./patch.js";
export * from "./pen.js";
export * from "./progress.js";
export { shownInFull } from "./text.js";
export type * from "./types.js";
export * from "./wording.js";

const writers: Record<Format, (review: Report, options?: TextOptions) => string> = {
  text: reviewText,
  line: reviewLines,
  json: (review) => JSON.stringify(review, null, 2),
  markdown: reviewMarkdown,
  sarif: toSarif,
  rdjson: toRdjson,
  codequality: toCodeQuality,
};

export const formatReview = (review: Report, format: Format, options?: TextOptions): string =>
  writers[format](review, options);
