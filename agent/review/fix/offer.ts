import { applyEdits } from "../../../mcp-servers/analyzers/edits/apply.js";
import type { LineEdit } from "../../../mcp-servers/analyzers/edits/types.js";
import type { PatchVerdict } from "../../../mcp-servers/analyzers/patch/tool.js";
import { isMasked, readLines } from "../../../mcp-servers/repo/index.js";
import { type Finding, overlaps, quoteOf } from "../../../policies/index.js";
import { range } from "../../../util/index.js";
import type { Place, Seen } from "../../conversation/index.js";
import { rewritesOf } from "../../report/patch.js";
import { quoteFrom } from "../quotes.js";
import { rerunProof } from "../runs/index.js";
import type { FixOptions } from "./options.js";
import { withSuggestion } from "./suggestion.js";

/** A patch as the model writes it. `from` is 0 when it gives up. */
export interface Written {
  from: number;
  to: number;
  code: string;
  also?: { at: Place; code: string }[];
}

/** The findings with the patch attached to the one that it mends, or why it was refused. */
export async function offer(
  { from, to, code, also = [] }: Written,
  findings: Finding[],
  seen: Seen,
  { change, tools, signal }: FixOptions,
): Promise<Finding[] | string> {
  const target = findings.find((each) => overlaps(each, { ...each, fromLine: from, toLine: to })) ?? findings[0];
  if (from === 0 || !target) return findings;
  const { path, fingerprint, title, fix } = target;
  const own = { path, fromLine: from, toLine: to, replacement: code };
  const edits = also.map(({ at, code }) => ({
    path: seen.path(at.file),
    fromLine: at.from,
    toLine: at.to,
    replacement: code,
  }));
  const isShown = ({ path, fromLine, toLine }: LineEdit) =>
    fromLine <= toLine &&
    toLine - fromLine < seen.lines(path).length &&
    range(fromLine, toLine).every((line) => seen.has({ path, line }));
  const stray = [own, ...edits].find((edit) => !isShown(edit));
  if (stray) return `lines ${stray.fromLine} to ${stray.toLine} of ${stray.path} were not all shown`;

  const args = { fingerprint, about: `${title} ${fix}`, ...own, edits };
  const { data, text: error } = await tools.call<PatchVerdict>("check_patch", args, signal);
  if (!data?.ok) return data?.reason ?? error;

  const fixed = withSuggestion(target, { ...own, replacement: data.replacement }, await readLines(change.head, path));
  const others = (await Promise.all(data.edits.map((edit) => quoteFrom(change.head, edit)))).filter(
    ({ quote, replacement }) => quote !== replacement,
  );
  // The lines between the patch and its finding are written back too.
  if (isMasked(quoteOf(fixed))) return findings;
  if (others.some((edit) => overlaps(edit, fixed))) return `line ${target.fromLine} belongs in "code", not in "also"`;

  const { reanalyzed, checked } = data;
  const offered = { ...fixed, reanalyzed, checked, ...(others.length && { edits: others }) };
  if (target.proof) {
    const patched = await applyEdits(rewritesOf(offered), change.head);
    const files = Object.fromEntries(patched.map(({ path, after }) => [path, after]));
    const fault = await rerunProof(tools, target.proof, files, signal);
    if (fault === "remains") return "the run that showed the fault still shows it";
    if (fault === "gone") offered.checked.push("proof passes");
  }
  return findings.map((each) => (each === target ? offered : each));
}
