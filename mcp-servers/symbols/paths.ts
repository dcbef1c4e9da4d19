import { posix } from "node:path";
import { escapeRegex, sharedEnds } from "../../util/index.js";

/** A file's name up to its first dot, unless that opens it. */
export const stemOf = (path: string): string => posix.basename(path).replace(/(?<=.)\..*/, "");

/** `PriceList` and `lib/price_list.rb` give the same. */
export const plainStem = (name: string): string => stemOf(name).replaceAll("_", "").toLowerCase();

/** How many leading folders two paths share. */
export const closeness = (a: string, b: string): number => sharedEnds(a.split("/"), b.split("/")).start;

export const nearestFirst = (paths: string[], to: string): string[] =>
  paths
    .map((path) => ({ path, shared: closeness(path, to) }))
    .sort((a, b) => b.shared - a.shared)
    .map(({ path }) => path);

export const endingIn = (extensions: string[], flags?: string): RegExp =>
  new RegExp(`\\.(${extensions.map(escapeRegex).join("|")})$`, flags);

export const lineKey = ({ path, line }: { path: string; line: number }): string => `${path} ${line}`;
