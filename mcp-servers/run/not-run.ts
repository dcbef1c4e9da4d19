import { plural } from "../../util/index.js";
import { toolText } from "../analyzers/outside/to-hit.js";

export type NotRun = [what: string, why: string];

export const tooMany = (count: number, noun: string): NotRun => [plural(count, `more ${noun}`), "too many"];

export const notInstalled = ({ name }: { name: string }): string => `${name} is not installed`;

/** What a program printed, as short as a note needs it. */
export const causeIn = (text: string): string => toolText(text, 160);

/** Where a program that fails says why. */
export const lastLine = (output: string): string => output.trim().split("\n").at(-1) ?? "";
