import { findProgram } from "../../sandbox/programs.js";
import { cExtensions, cppHeaders, cppSources } from "../../symbols/languages/c-extensions.js";
import { endingIn } from "../../symbols/paths.js";

/** The analyzers that a review runs by itself, and the files that each reads. */
export const lintable = {
  cppcheck: endingIn([...cExtensions, ...cppSources, ...cppHeaders], "i"),
  shellcheck: /\.(sh|bash)$/i,
};

/** What findings call them, whether they come from a report or from our own run. */
export const toolNames = { cppcheck: "Cppcheck", eslint: "ESLint", ruff: "Ruff", shellcheck: "ShellCheck" } as const;

/** The codes with which they say that a file does not parse. ESLint has none, so that one is ours. */
export const syntaxCodes = { ruff: "invalid-syntax", flake8: "E999", eslint: "syntax-error" } as const;

/** Reports differ in how they capitalise a tool's name. */
export const isTool = (tool: string | null | undefined, name: string): boolean =>
  tool?.toLowerCase() === name.toLowerCase();

/** `path` is absent for one that is not installed. */
export const installedAnalyzers = (): Promise<{ name: string; path?: string }[]> =>
  Promise.all(Object.keys(lintable).map(async (name) => ({ name, path: await findProgram(name) })));
