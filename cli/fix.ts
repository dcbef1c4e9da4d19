import { findingRow, oneLine, patchText, pen, shownInFull, type TextOptions } from "../agent/report/index.js";
import { dismissalFor } from "../agent/review/waivers.js";
import { openCurrent } from "../app/current-change.js";
import { applyFixes, type FixOutcome, pathsEdited } from "../app/fixes/apply.js";
import { openMemory } from "../app/memory/index.js";
import { type Finding, hasFix } from "../policies/index.js";
import { closing, InputError, plural } from "../util/index.js";
import { atTerminal, home, sessionFor, textOptions } from "./environment.js";
import type { ModelFlags, SavedReviewFlags } from "./options.js";
import { print } from "./output.js";
import { showProgress } from "./progress.js";
import { type Chosen, chooseFindings } from "./saved-review.js";

type FixFlags = ModelFlags & SavedReviewFlags & { all?: boolean; dryRun?: boolean; yes?: boolean };

/** Exits 1 when a chosen fix was refused. */
export async function runFix(words: string[], flags: FixFlags): Promise<number> {
  const memory = await openMemory(home(), flags.repo ?? ".");
  const choices = words.filter((word) => word !== "all");
  const isAll = flags.all || choices.length < words.length;
  const { name, all, confirmed, picked, reviewed } = await chooseFindings(choices, memory, flags);
  const dismissals = await memory.dismissals();
  const isDismissed = (finding: Finding) => Boolean(dismissalFor(finding, dismissals));
  const show = fixPrinter(all, textOptions(process.stdout, memory.root));
  show.words(`From ${name}:`);

  const ofAll = isAll ? confirmed.filter((each) => hasFix(each) && !isDismissed(each)) : [];
  const chosen = all.filter((each) => picked.includes(each) || ofAll.includes(each));
  if (!chosen.length) {
    for (const finding of all) show.offer(finding, isDismissed(finding));
    show.words(`${all.filter(hasFix).length} of ${all.length} findings have a checked fix.`);
    if (all.length)
      show.words("Name findings by number to fix them; --all applies the checked fix of every confirmed one.");
    return 0;
  }

  const { root } = memory;
  if (!root) throw new InputError("there is no working tree here to fix; name one with --repo");
  // A model that cannot be had must not hold back the patches that exist.
  const [proposed] = await Promise.allSettled([withModelFixes(chosen, root, reviewed, flags)]);
  const fixes = proposed.status === "fulfilled" ? proposed.value : chosen;
  const planned = await applyFixes(root, fixes, { reviewed, dryRun: true });
  for (const outcome of planned) show.outcome(outcome);

  const ready = planned.filter(({ refused }) => !refused).map(({ finding }) => finding);
  const isUnseen = ready.some((finding) => !shownInFull(confirmed).includes(finding));
  const mayWrite = !flags.dryRun && (!isUnseen || flags.yes || (await agrees()));
  const written = mayWrite ? await applyFixes(root, ready, { reviewed }) : [];
  for (const outcome of written.filter(({ refused }) => refused)) show.outcome(outcome);
  show.total(written.filter(({ refused }) => !refused));
  if (proposed.status === "rejected") throw proposed.reason;
  // With --all, a fix from an earlier run is not one that failed.
  return [...planned, ...written].some(({ refused, isApplied }) => refused && !(isApplied && isAll)) ? 1 : 0;
}

/** Prints findings under the numbers that they have in `all`. */
function fixPrinter(all: Finding[], options: TextOptions) {
  const { wrap, labelled } = pen(options);
  const numberOf = ({ fingerprint }: Finding) => all.findIndex((each) => each.fingerprint === fingerprint) + 1;
  const words = (text: string) => print(wrap(oneLine(text)));
  const block = (finding: Finding, lines: string[], remark?: string) =>
    print([findingRow(finding, `${numberOf(finding)}.`, options, remark), ...lines, ""].join("\n"));
  return {
    words,
    offer(finding: Finding, isDismissed: boolean) {
      const patch = hasFix(finding) ? patchText(finding, options) : "   No checked fix.";
      block(finding, [patch], `${isDismissed ? "dismissed, " : ""}${finding.fingerprint}`);
    },
    outcome({ finding, edits, refused }: FixOutcome) {
      if (!refused) return block(finding, [patchText(finding, options, edits)]);
      const advice = hasFix(finding) ? [] : labelled("By hand:", finding.fix, "   ");
      block(finding, [...labelled("Refused:", refused, "   "), ...advice]);
    },
    total(applied: FixOutcome[]) {
      if (!applied.length) return words("Nothing was written.");
      const numbers = applied.map(({ finding }) => numberOf(finding)).join(", ");
      words(`Applied ${numbers} to ${plural(pathsEdited(applied).length, "file")}. Nothing was staged.`);
    },
  };
}

/** Only a person at a terminal is asked. */
async function agrees(): Promise<boolean> {
  if (!atTerminal()) return true;
  const { confirm } = await import("@clack/prompts");
  return (await confirm({ message: "Apply?" })) === true;
}

async function withModelFixes(chosen: Finding[], root: string, reviewed: Chosen["reviewed"], flags: FixFlags) {
  if (chosen.every(hasFix) || flags.model === false) return chosen;
  const { proposeFixes } = await import("../app/fixes/propose.js");
  await using change = closing(await openCurrent({ repo: root }));
  await using progress = closing(showProgress(process.stderr));
  await using session = await sessionFor(flags, progress.onDownload);
  if (!session.model) return chosen;
  progress.onEvent({ type: "phase", phase: "fix" });
  return await proposeFixes(chosen, change, { ...session, model: session.model }, reviewed);
}
