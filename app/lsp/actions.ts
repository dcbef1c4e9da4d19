import { readFile } from "node:fs/promises";
import { join } from "node:path";
import {
  type CodeAction,
  CodeActionKind,
  type CodeActionParams,
  Range,
  type TextEdit,
  type WorkspaceEdit,
} from "vscode-languageserver";
import { checkedOf, oneLine, replacementLines } from "../../agent/report/index.js";
import { awaitsPatch } from "../../agent/review/fix/index.js";
import type { Edit, Evidence, Finding } from "../../policies/index.js";
import { editsNow } from "../fixes/apply.js";
import { indexNow, linesIfKnown } from "../fixes/locate.js";
import { linesAsQuoted } from "../fixes/working-file.js";
import { placesOf, rangeOf, uriOf } from "./diagnostics.js";
import type { Shown } from "./reviews.js";

export const commands = { review: "proofmark.review", fix: "proofmark.fix", dismiss: "proofmark.dismiss" };

/** The protocol has no way to ask for text. */
const reasons = ["it is not a fault", "it is intended"];

/** One repository as the user sees it now. */
interface View extends Shown {
  root: string;
  /** The text of open files, saved or not, by their full path. */
  buffers: Map<string, string>;
}

async function fileIn({ root, buffers, reviewed }: View, path: string) {
  const file = join(root, path);
  const text = buffers.get(file) ?? new TextDecoder().decode(await readFile(file));

  return { texts: linesAsQuoted(text), reviewed: linesIfKnown(await reviewed?.read(path)), text };
}

/** A finding's whole patch, at the lines to which typing has moved its code. It throws if that code has changed. */
export async function editFor(finding: Finding, view: View): Promise<WorkspaceEdit> {
  const edits = await editsNow(finding, (path) => fileIn(view, path));

  const changes: Record<string, TextEdit[]> = {};
  for (const edit of edits) {
    const uri = uriOf(view.root, edit.path);
    const { text } = await fileIn(view, edit.path);
    changes[uri] = [...(changes[uri] ?? []), textEditOf(edit, text.includes("\r\n") ? "\r\n" : "\n")];
  }
  return { changes };
}

function textEditOf(edit: Edit, lineEnd: string): TextEdit {
  const { fromLine, toLine, replacement } = edit;
  if (!replacement) return { range: Range.create(fromLine - 1, 0, toLine, 0), newText: "" };
  const range = { start: { line: fromLine - 1, character: 0 }, end: rangeOf(edit).end };
  return { range, newText: replacementLines(edit).join(lineEnd) };
}

export async function actionsFor(
  { textDocument: { uri }, range, context }: CodeActionParams,
  path: string,
  view: View,
) {
  const { texts, reviewed } = await fileIn(view, path);
  const isInRange = (place: Evidence) => {
    const line = place.path === path ? indexNow(place, texts, reviewed) : -1;
    return line >= 0 && line <= range.end.line && range.start.line <= line + place.toLine - place.fromLine;
  };
  const actions: CodeAction[] = [];
  for (const finding of view.findings) {
    const diagnostics = context.diagnostics.filter(({ data }) => data?.fingerprint === finding.fingerprint);
    if (!diagnostics.length && !placesOf(finding).some(isInRange)) continue;
    const offer = (words: string, command?: string, ...more: string[]): CodeAction => {
      const title = `${words}: ${oneLine(finding.title)}`;
      const run = command && { title, command, arguments: [uri, finding.fingerprint, ...more] };
      return { title, kind: CodeActionKind.QuickFix, diagnostics, command: run || undefined };
    };
    const edit = await editFor(finding, view).catch(() => undefined);
    if (edit) actions.push({ ...offer(`Fix (${checkedOf(finding)})`), edit, isPreferred: true });
    else if (awaitsPatch(finding)) actions.push(offer("Write a fix with the model", commands.fix));
    actions.push(...reasons.map((reason) => offer(`Dismiss, ${reason}`, commands.dismiss, reason)));
  }
  const title = "Review the change with the model";
  actions.push({
    title,
    kind: `${CodeActionKind.Source}.proofmark`,
    command: { title, command: commands.review, arguments: [uri] },
  });
  return actions.filter(({ kind }) => context.only?.some((wanted) => `${kind}.`.startsWith(`${wanted}.`)) ?? true);
}
