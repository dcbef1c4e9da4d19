import { inert } from "../agent/report/inert.js";
import { InputError } from "../util/index.js";

export const print = (text: string): void => void process.stdout.write(`${text}\n`);

export const printJson = (value: unknown): void => print(JSON.stringify(value, null, 2));

export const complaint = (text: string): string => `proofmark: ${inert(text)}`;

export const complain = (text: string): void => void process.stderr.write(`${complaint(text)}\n`);

/** A reader that has seen enough, such as `head`, is no failure. */
export function allowClosedPipe(error: NodeJS.ErrnoException): void {
  if (error.code !== "EPIPE") throw error;
}

export const exitCodes = { complete: 0, blocking: 1, badInput: 2, incomplete: 3, unconfirmed: 3 };

/** Never 1, which means a finished review with findings. */
export const exitCodeOf = (error: unknown): number =>
  error instanceof InputError ? exitCodes.badInput : exitCodes.incomplete;
