import { oneLine, patchText } from "../../agent/report/index.js";
import { accessForFixes } from "../../agent/review/fix/access.js";
import { explainAndFix } from "../../agent/review/fix/index.js";
import { applyFixes, pathsEdited } from "../../app/fixes/apply.js";
import { type Finding, hasFix } from "../../policies/index.js";
import { InputError } from "../../util/index.js";
import type { Chat } from "./chat.js";

/** Shows checked patches, and writes them only on a yes. Without numbers, it takes every open finding in focus. */
export async function runFix(chat: Chat, numbers: number[] | undefined, signal: AbortSignal): Promise<void> {
  const { screen, state } = chat;
  const { change } = await chat.current({ quiet: true });
  const isOpen = (finding: Finding) => !chat.doubtAbout(finding) && !chat.fateOf(finding) && chat.isInFocus(finding);
  const wanted = numbers?.map((number) => chat.finding(number)) ?? chat.findings().filter(isOpen);
  if (!wanted.length) throw new InputError("no finding is open");

  const obstacles: string[] = [];
  const refuse = (finding: Finding, why: string) => obstacles.push(`${chat.numberOf(finding)} is not fixed: ${why}`);
  const fixable: Finding[] = [];
  for (const finding of wanted) {
    const obstacle = chat.fateOf(finding) === "fixed" ? "it is fixed already" : await writePatch(chat, finding, signal);
    if (obstacle) refuse(finding, obstacle);
    else fixable.push(finding);
  }
  const show = (finding: Finding, patch: string) => screen.print(`${chat.rowOf(finding)}\n${patch}`);
  const root = state.target.url ? undefined : change.root;
  const apply = async (findings: Finding[], dryRun: boolean) => {
    const outcomes = await applyFixes(root ?? "", findings, { reviewed: change.head, dryRun });
    for (const { finding, refused } of outcomes) {
      if (refused) refuse(finding, refused);
    }
    return outcomes.filter(({ refused }) => !refused);
  };

  if (!root) {
    for (const finding of fixable) show(finding, patchText(finding, screen.options()));
    if (fixable.length) screen.say("This change is not in a working tree here, so the fix is only shown.", "dim");
  } else {
    const planned = await apply(fixable, true);
    for (const { finding, edits } of planned) show(finding, patchText(finding, screen.options(), edits));
    const ready = planned.map(({ finding }) => finding);
    if (ready.length && (await chat.confirm(`Apply ${ready.length > 1 ? "them" : "it"}?`))) {
      const applied = await apply(ready, false);
      state.applied.push(...applied.map(({ finding }) => finding));
      const paths = pathsEdited(applied);
      if (paths.length) screen.say(`Applied to ${paths.join(", ")}.`, "green");
    } else if (ready.length) screen.say("Left as it is.", "dim");
  }
  if (numbers && obstacles.length) throw new InputError(obstacles.join("; "));
  for (const obstacle of obstacles) screen.say(oneLine(obstacle), "yellow");
}

/** Gives the finding a checked patch if it has none, or says why it cannot. */
async function writePatch(chat: Chat, finding: Finding, signal: AbortSignal): Promise<string | undefined> {
  if (hasFix(finding)) return undefined;
  const advice = finding.fix && ` To do by hand: ${oneLine(finding.fix)}`;
  if (!chat.session.model) return `writing its patch needs a model.${advice}`;
  const standing = await chat.model(signal);
  const { change, tools, policy } = await chat.current({ quiet: true });
  const access = accessForFixes(standing, { signal, usage: chat.usage, limits: policy.config.limits });
  if (typeof access === "string") return `${access}.${advice}`;
  chat.screen.wait("Writing a fix");
  const [fixed] = await explainAndFix([finding], { ...access, change, tools });
  if (!fixed || !hasFix(fixed)) return `no patch passed the checks.${advice}`;
  Object.assign(finding, fixed);
  return undefined;
}
