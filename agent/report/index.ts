import type { Review } from "../review/types.js";
import { toCodeQuality, toRdjson, toSarif } from "./exports/index.js";
import type { Format } from "./formats.js";
import { reviewMarkdown } from "./markdown.js";
import { reviewText, type TextOptions } from "./text.js";

export * from "./formats.js";
export * from "./inert.js";
export { findingMarkdown, summaryMarkdown } from "./markdown.js";
export { closingText, findingText, inDetail, patchText, type TextOptions } from "./text.js";
export { placeOf } from "./wording.js";

const writers: Record<Format, (review: Review, options?: TextOptions) => string> = {
  text: reviewText,
  json: (review) => JSON.stringify(review, null, 2),
  markdown: reviewMarkdown,
  sarif: toSarif,
  rdjson: toRdjson,
  codequality: toCodeQuality,
};

export const formatReview = (review: Review, format: Format, options?: TextOptions): string =>
  writers[format](review, options);
