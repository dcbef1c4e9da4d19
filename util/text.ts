import { attempt } from "./errors.js";

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;

/** A text that is cut says so. */
export const clip = (text: string, maxLength: number, mark = "…"): string =>
  text.length > maxLength ? text.slice(0, maxLength) + mark : text;

/** `a, b and 3 more` */
export const someOf = (names: string[], most: number): string =>
  names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");

export const countMatches = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** Undefined if the text is not JSON. */
export const parseJson = <T = unknown>(text: string): T | undefined => attempt(() => JSON.parse(text));

export const escapeRegex = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
