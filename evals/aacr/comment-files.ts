import { basename, join } from "node:path";
import { z } from "zod";
import { parseSettings } from "../../policies/index.js";
import { InputError, isFolder } from "../../util/index.js";
import { loadText, saveText } from "../files.js";
import { type Comment, commentsIn, type Run, type System, wasReviewed } from "../run/index.js";
import { commentedSchema, identified, type PullRequest, readComment } from "./dataset.js";

const commentFile = ({ repository, number }: PullRequest) => `comments_${basename(repository)}_${number}.txt`;

/** The format has no escapes, so a comment that quotes one of its tags gets a space inside that tag. */
const untagged = (text: string) => text.replace(/<(?=\/?(path|side|from|to|note|notesplit)\s*\/?>)/gi, "< ");

/** One file of tagged comments for each pull request, as AACR-Bench's own scorer reads them. */
export async function exportComments(run: Run<PullRequest>, folder: string): Promise<void> {
  for (const pull of run.cases.filter(({ id }) => wasReviewed(run, id))) {
    const entries = commentsIn(run, pull.id).map(({ at, text }) => {
      const side = at?.side === "base" ? "left" : "right";
      const fields = { path: at?.path, side, from: at?.fromLine, to: at?.toLine, note: text };
      const lines = Object.entries(fields).map(([tag, value]) => `<${tag}>${untagged(`${value ?? ""}`)}</${tag}>\n`);
      return `${lines.join("")}<notesplit />\n`;
    });
    await saveText(join(folder, commentFile(pull)), entries.join(""));
  }
}

function parseTagged(text: string, file: string): Comment[] {
  return text
    .replaceAll("\r\n", "\n")
    .split(/<notesplit\s*\/?>/i)
    .filter((entry) => entry.trim())
    .map((entry, index) => {
      const field = (tag: string) => new RegExp(`<${tag}>(.*?)</${tag}>`, "is").exec(entry)?.[1];
      const note = field("note");
      if (note === undefined) throw new InputError(`${file}: comment ${index + 1} has no <note>`);
      return readComment({
        note,
        path: field("path"),
        side: field("side"),
        from_line: field("from"),
        to_line: field("to"),
      });
    });
}

/** Another tool's comments: a folder of tagged files, or one JSON file in the dataset's own format. */
export async function importedComments(source: string, pulls: PullRequest[]): Promise<System> {
  const found = new Map<string, Comment[]>();
  if (isFolder(source)) {
    for (const pull of pulls) {
      const file = join(source, commentFile(pull));
      const text = await loadText(file);
      if (text !== undefined) found.set(pull.id, parseTagged(text, file));
    }
  } else {
    const entries = parseSettings(z.array(commentedSchema), (await loadText(source)) ?? "[]", source);
    for (const [{ id }, { comments }] of identified(entries, source)) found.set(id, comments.map(readComment));
  }
  if (!pulls.some(({ id }) => found.has(id))) throw new InputError(`${source} has no comments on these pull requests`);
  return {
    label: basename(source, ".json"),
    imported: true,
    review: async ({ id }) => ({
      comments: found.get(id) ?? [],
      failures: found.has(id) ? [] : ["the imported comments leave this pull request out"],
    }),
  };
}
