import { isMasked, maskSecrets, splitLines } from "../../../repo/index.js";
import { clipLine } from "../../../tool.js";
import type { CheckContext, Grounding } from "../../types.js";
import { evasion, syntaxErrors } from "./guards.js";
import { reanalyze } from "./reanalyze.js";
import { repair } from "./repair.js";
import type { Patch, PatchVerdict } from "./tool.js";

/** More is a rewrite, which nobody should accept with one click. */
const maxLines = 80;

export async function checkPatch(patch: Patch, context: CheckContext, grounding: Grounding): Promise<PatchVerdict> {
  const { fromLine, toLine } = patch;
  const refuse = (reason: string, reanalyzed = false) => ({ ok: false, reason, replacement: "", reanalyzed });
  const finding = [...grounding.findings, ...grounding.leads].find((each) => each.fingerprint === patch.fingerprint);
  const path = finding?.path ?? patch.path;
  if (!path) return refuse("no finding has that fingerprint");
  const text = finding?.side ? undefined : await context.change.head.read(path);
  if (text === undefined) return refuse("its file is not a text file of this version");

  const lines = splitLines(text);
  if (fromLine > toLine || toLine > lines.length) return refuse(`the file has no lines ${fromLine}-${toLine}`);
  const original = lines.slice(fromLine - 1, toLine);
  const patched = repair(patch.replacement, original, fromLine);
  const replacement = patched.join("\n");
  if (Math.max(original.length, patched.length) > maxLines) return refuse(`it is longer than ${maxLines} lines`);
  if (isMasked(original.join("\n")) || isMasked(maskSecrets(replacement))) return refuse("its lines hold a secret");
  if (original.some((line) => clipLine(line) !== line)) return refuse("a line is too long to have been shown whole");
  if (/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/u.test(replacement)) return refuse("it holds control characters");
  if (context.change.partial && !isShown(context, path, fromLine, toLine))
    return refuse("the diff lacks some of its lines");
  const trimmed = (some: string[]) => some.map((line) => line.trimEnd()).join("\n");
  if (trimmed(patched) === trimmed(original)) return refuse("it changes nothing");
  const evaded = evasion(original, patched, finding);
  if (evaded) return refuse(evaded);

  const patchedText =
    lines.toSpliced(fromLine - 1, original.length, ...patched).join("\n") + (text.endsWith("\n") ? "\n" : "");
  if (syntaxErrors(path, patchedText) > syntaxErrors(path, text)) return refuse("it does not parse");

  const edit = { path, fromLine, toLine: fromLine + patched.length - 1, text: patchedText };
  const { reason, reanalyzed } = await reanalyze(edit, finding, context);
  return reason ? refuse(reason, reanalyzed) : { ok: true, replacement, reanalyzed };
}

/** Between the hunks of a bare diff, the snapshot holds empty lines that the real file does not. */
const isShown = ({ change }: CheckContext, path: string, fromLine: number, toLine: number) =>
  change.files
    .find((file) => file.path === path)
    ?.hunks.some(({ newStart, newLines }) => newStart <= fromLine && toLine < newStart + newLines);
