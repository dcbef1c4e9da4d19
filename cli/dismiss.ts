import { oneLine, pen } from "../agent/report/index.js";
import { dismissalFor } from "../agent/review/waivers.js";
import { addDeviation } from "../app/memory/deviation.js";
import { type Memory, openMemory, type SavedDismissal } from "../app/memory/index.js";
import { deviationsPath, fingerprintLength } from "../policies/index.js";
import { InputError } from "../util/index.js";
import { home, textOptions } from "./environment.js";
import type { SavedReviewFlags } from "./options.js";
import { print } from "./output.js";
import { chooseFindings } from "./saved-review.js";

const shortestId = 8;
const startOfId = new RegExp(String.raw`^[\da-f]{${shortestId},${fingerprintLength}}$`);

interface DismissFlags extends SavedReviewFlags {
  reason?: string;
  list?: boolean;
  undo?: boolean;
  deviation?: boolean;
}

const idOf = ({ fingerprint }: SavedDismissal) => fingerprint.slice(0, shortestId);

export async function runDismiss(words: string[], flags: DismissFlags): Promise<void> {
  const memory = await openMemory(home(), flags.repo ?? ".");
  const { paint, wrap, place } = pen(textOptions(process.stdout, memory.root));
  const say = (lead: string, each: SavedDismissal) =>
    print(wrap(`${place({ ...each, toLine: each.fromLine })}  ${oneLine(each.title)}`, `${paint("bold", lead)} `));

  if (flags.list || !(words.length || flags.reason || flags.undo || flags.deviation)) {
    const all = await memory.dismissals();
    for (const each of all) {
      say(oneLine(idOf(each)), each);
      print(wrap(oneLine(`${each.reason} (${each.by}, ${each.at.slice(0, 10)})`), " ".repeat(shortestId + 1)));
    }
    return print(
      all.length
        ? "\n--undo ID brings one back; --deviation ID writes it down for the team."
        : "Nothing is dismissed here.",
    );
  }
  if (flags.deviation && !memory.root) throw new InputError("a deviation needs a working tree; name one with --repo");

  for (const dismissal of await dismissalsNamed(words, memory, flags)) {
    if (flags.undo) await memory.restore(dismissal);
    if (flags.undo || flags.reason) say(flags.undo ? "Restored" : "Dismissed", dismissal);
    if (!flags.deviation) continue;
    const { rule, path, function: name, fingerprint } = await addDeviation(memory.root ?? "", dismissal);
    const reach = fingerprint ? `this finding in ${path}` : `${rule} in ${name} of ${path}`;
    print(wrap(oneLine(`${deviationsPath} waives ${reach}. It holds for all once it is on the base branch.`)));
  }
}

/** With a reason, the findings named are dismissed. Without one, they or the ids name dismissals that exist. */
async function dismissalsNamed(words: string[], memory: Memory, flags: DismissFlags): Promise<SavedDismissal[]> {
  const reason = flags.reason?.trim();
  if (!reason && !flags.undo && !flags.deviation) throw new InputError("say why, with --reason TEXT");
  const saved = await memory.dismissals();
  const withId = (word: string) =>
    saved.filter(({ fingerprint }) => word.length >= shortestId && fingerprint.startsWith(word));
  const named = reason ? [] : words.flatMap(withId);
  const rest = reason ? words : words.filter((word) => !withId(word).length);
  const unknown = rest.find((word) => !reason && startOfId.test(word));
  if (unknown) throw new InputError(`no dismissal has the id ${unknown}; --list shows them`);
  const { all = [], picked = [] } = rest.length ? await chooseFindings(rest, memory, flags) : {};
  if (!named.length && !picked.length) throw new InputError("name a finding by its number");

  for (const finding of picked) {
    const dismissal = reason ? await memory.dismiss(finding, reason) : dismissalFor(finding, saved);
    if (!dismissal) {
      throw new InputError(
        `finding ${all.indexOf(finding) + 1} is not dismissed${flags.undo ? "" : "; give --reason TEXT"}`,
      );
    }
    named.push(dismissal);
  }
  return named;
}
