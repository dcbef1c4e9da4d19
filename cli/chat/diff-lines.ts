import { stripVTControlCharacters } from "node:util";
import { commitStart } from "../../util/index.js";

const fileStart = /^(diff -|--- \S|Index: \S)/;
const inDiff =
  /^([ +\\-]|@@ |$|index \w+\.\.|(old|new|deleted file|new file) mode \d|(dis)?similarity index |(rename|copy) (from|to) |Binary files |Only in |={20}|\d+\.\d+\.\d+\S*( \(.*\))?$)/;

export const isFence = (line: string): boolean => /^(```|~~~)[\w`~-]*\s*$/.test(line);

/** Tells, line by line, where a diff starts and ends among other text. */
export class DiffLines {
  private state: "outside" | "message" | "diff" | "binary" = "outside";

  holds(raw: string): boolean {
    const line = stripVTControlCharacters(raw).replace(/\r$/, "");
    if (commitStart.test(line)) this.state = "message";
    else if (fileStart.test(line)) this.state = "diff";
    else if (this.state === "diff" && line === "GIT binary patch") this.state = "binary";
    else if (this.state === "binary" && /^((literal|delta) \d+|[A-Za-z]\S{5,})$/.test(line)) return true;
    else if (this.state !== "message" && !inDiff.test(line)) this.state = "outside";
    return this.state !== "outside";
  }
}

/** The diff in a message, if it has one, and the words around it. */
export function splitDiff(text: string): { diff: string; words: string } | undefined {
  if (!/^[ \t>]*(@@+ -\d|diff --git )/m.test(stripVTControlCharacters(text))) return undefined;
  const reader = new DiffLines();
  const diff: string[] = [];
  const words: string[] = [];
  for (const line of text.split("\n")) (reader.holds(line) ? diff : words).push(line);
  const rest = words.filter((line) => !isFence(line)).join("\n");
  // An indented, quoted or broken diff goes whole to the parser, which reads it or names the fault.
  if (!diff.length || /^(@@+ -\d|[-+])/m.test(rest)) return { diff: text, words: "" };
  return { diff: `${diff.join("\n").replace(/\n+$/, "")}\n`, words: rest.trim() };
}
