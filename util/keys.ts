import { createHash, timingSafeEqual } from "node:crypto";

/** Long enough not to be guessed, and fit for a header. */
export const keyPattern = /^[!-~]{16,}$/;
export const keyForm = "16 or more ASCII characters without spaces";

const digest = (text: string) => createHash("sha256").update(text).digest();

/** Takes the same time wherever the two differ. */
export const sameSecret = (given: string | null | undefined, wanted: string): boolean =>
  timingSafeEqual(digest(given ?? ""), digest(wanted));

export const bearerKey = (headers: Headers): string | undefined =>
  headers.get("authorization")?.match(/^bearer +(.*)/i)?.[1];
