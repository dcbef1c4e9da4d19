import { isUtf8 } from "node:buffer";

/** As many bytes as git looks at to tell binary from text. */
export const sampleBytes = 8000;

/** Unlike for git, one NUL tucked into a comment does not make source code binary. */
export function isBinary(bytes: Buffer): boolean {
  const sample = bytes.subarray(0, sampleBytes);
  if (!sample.includes(0)) return false;
  return sample.filter((byte) => byte === 0).length > sample.length / 100 || !isUtf8(bytes);
}

const decoder = new TextDecoder();

/** Without a BOM and with LF line ends. */
export const decode = (bytes: Buffer): string => decoder.decode(bytes).replaceAll("\r\n", "\n");

/** Line N is at index N - 1. A final newline ends the last line; it does not start another. */
export function splitLines(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

export const joinLines = (lines: string[]): string => lines.map((line) => `${line}\n`).join("");

/** A name as it can stand inside one line of text. */
export const printable = (name: string): string => (/\p{Cc}/u.test(name) ? JSON.stringify(name) : name);
