import { z } from "zod";
import { ask, boundedText, type Model, spoilsOneRequest } from "../../agent/model/index.js";
import { prompt } from "../../agent/prompt.js";
import { type ChangedFile, numberedDiff, readableFiles } from "../../mcp-servers/repo/index.js";
import { categories, severities } from "../../policies/index.js";
import { unique } from "../../util/index.js";
import type { Outcome, System } from "./types.js";

const mostComments = 30;

export function headedDiff(file: ChangedFile, hunks = file.hunks): string {
  const notes = {
    added: " (new file)",
    deleted: " (deleted)",
    renamed: ` (renamed from ${file.oldPath})`,
    modified: "",
  };
  return `## ${file.path}${notes[file.status]}\n${numberedDiff(file, hunks)}`;
}

interface Piece {
  path: string;
  diff: string;
}

const piece = (file: ChangedFile, hunks = file.hunks): Piece => ({ path: file.path, diff: headedDiff(file, hunks) });
const eachHunk = (file: ChangedFile) => file.hunks.map((hunk) => piece(file, [hunk]));

/** One request for the whole diff; more only when it does not fit, so that size never costs the baseline a case. */
export const onePrompt = baseline("one prompt", async (files, fits) => {
  const groups: Piece[][] = [];
  for (const file of files) {
    for (const next of (await fits([piece(file)])) ? [piece(file)] : eachHunk(file)) {
      const last = groups.at(-1);
      if (last && (await fits([...last, next]))) last.push(next);
      else groups.push([next]);
    }
  }
  return groups;
});

export const perHunk = baseline("one prompt per hunk", async (files) => files.flatMap(eachHunk).map((one) => [one]));

type Grouping = (files: ChangedFile[], fits: (pieces: Piece[]) => Promise<boolean>) => Promise<Piece[][]>;

function baseline(label: string, group: Grouping): System {
  return {
    label,
    async review({ change, model, check }) {
      if (!model) throw new Error(`${label} needs a model`);
      const { contextSize } = await model.info();
      const maxTokens = Math.min(4096, Math.floor(contextSize / 4));
      const question = (pieces: Piece[]) =>
        prompt("eval-baseline", {
          most: mostComments,
          categories: categories.join("|"),
          severities: severities.join("|"),
          title: change.title,
          description: change.description,
          diff: pieces.map(({ diff }) => diff).join("\n\n"),
        });
      const fits = async (pieces: Piece[]) =>
        (await model.countTokens(question(pieces))) + maxTokens + 64 < contextSize;

      const outcome: Outcome = {
        comments: [],
        failures: change.files.flatMap(({ path, unreadable }) => (unreadable ? [`${path}: ${unreadable}`] : [])),
      };
      for (const pieces of await group(readableFiles(change), fits)) {
        const paths = unique(pieces.map(({ path }) => path));
        try {
          const comments = await commentsOn(model, question(pieces), paths, maxTokens);
          outcome.comments.push(...comments.map((one) => ({ ...one, unconfirmed: check === "failed" || undefined })));
        } catch (error) {
          if (!spoilsOneRequest(error)) throw error;
          outcome.failures.push(`${paths.join(", ")}: ${error.message}`);
        }
      }
      return outcome;
    },
  };
}

async function commentsOn(model: Model, content: string, paths: string[], maxTokens: number) {
  const comment = z.strictObject({
    path: z.enum(paths),
    from: z.int(),
    to: z.int(),
    text: boundedText(700),
    category: z.enum(categories),
    severity: z.enum(severities),
  });
  const schema = z.strictObject({ comments: z.array(comment).max(mostComments) });
  const { answer } = await ask(model, schema, { messages: [{ role: "user", content }], maxTokens });
  return answer.comments.map(({ path, from, to, ...rest }) => ({
    at: { path, fromLine: Math.min(from, to), toLine: Math.max(from, to) },
    ...rest,
  }));
}
