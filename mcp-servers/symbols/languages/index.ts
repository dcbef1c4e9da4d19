import { posix } from "node:path";
import { c, cpp } from "./c.js";
import { csharp } from "./csharp.js";
import type { Facts } from "./facts/index.js";
import { go } from "./go/index.js";
import { hostOf } from "./hosts.js";
import { java } from "./java.js";
import { javascript, tsx, typescript } from "./javascript/index.js";
import { kotlin } from "./kotlin.js";
import { php } from "./php.js";
import { python } from "./python/index.js";
import { ruby } from "./ruby.js";
import { rust } from "./rust/index.js";
import { swift } from "./swift/index.js";

export type { Facts } from "./facts/index.js";
export type { Import } from "./facts/modules.js";
export type { Selector, Shape } from "./facts/syntax.js";

export const languages = {
  c,
  cpp,
  csharp,
  go,
  java,
  kotlin,
  javascript,
  typescript,
  tsx,
  php,
  python,
  ruby,
  rust,
  swift,
} satisfies Record<string, Facts>;

export type Language = keyof typeof languages;

export const languageNames = Object.keys(languages) as Language[];

const byExtension = new Map(languageNames.flatMap((name) => languages[name].extensions.map((end) => [end, name])));

const claimants = languageNames.filter((name) => languages[name].claims);

/** The languages that a file can be in, going by its name: any that may claim it, then that of its extension. */
export function possibleLanguages(path: string): Language[] {
  const extension = /\.([^./]+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
  const owner = byExtension.get(extension);
  return owner ? [...claimants.filter((name) => languages[name].claims?.extension === extension), owner] : [];
}

/** The extension decides, unless the text is given and another language claims it. */
export function languageOf(path: string, text = ""): Language | undefined {
  const possible = possibleLanguages(path);
  return possible.slice(0, -1).find((name) => languages[name].claims?.text.test(text)) ?? possible.at(-1);
}

export function factsOf(path: string): Facts | undefined {
  const language = languageOf(path);
  return language && languages[language];
}

/** Components and notebooks count as the code that they hold. */
export function codeFactsOf(path: string): Facts | undefined {
  const host = hostOf(path);
  return host ? languages[host.language] : factsOf(path);
}

/** In a file of no known language, it may. */
export const spacingMatters = (path: string): boolean => factsOf(path)?.checks.spacingMatters ?? true;

export const familyOf = (path: string): string | undefined => codeFactsOf(path)?.family;

/** What a text loads, or seems to in a comment: each name, its offset, and that of the words that load it. */
export function loadsIn(language: Language, text: string): { name: string; at: number; start: number }[] {
  const { loads } = languages[language];
  return [...(loads ? text.matchAll(loads.pattern) : [])].map(({ 0: whole, 1: first, 2: second, index }) => {
    const name = first ?? second ?? "";
    return { name, at: index + whole.lastIndexOf(name), start: index + whole.search(/\S/) };
  });
}

/** For a text that is not parsed. */
export const namesLoadedBy = (language: Language, text: string): string[] =>
  loadsIn(language, text).map(({ name }) => name);

/** What other files call a module when they import it. */
export function moduleName(path: string): string {
  const stem = posix.basename(path).replace(/(\.d)?\.[^.]*$/, "");
  return codeFactsOf(path)?.folderFiles?.includes(stem) ? posix.basename(posix.dirname(path)) : stem;
}
