import { oneLine, patchText } from "../../agent/report/index.js";
import { explainAndFix } from "../../agent/review/fix/index.js";
import { meteredModel } from "../../agent/review/meter.js";
import { applyFixes } from "../../app/apply-fixes.js";
import { type Finding, InputError, type Span } from "../../policies/index.js";
import type { Chat } from "./chat.js";

/** Shows a checked patch, and writes it only on a yes. */
export async function runFix(chat: Chat, number: number, signal: AbortSignal): Promise<void> {
  const { screen } = chat;
  const { change, tools, policy } = await chat.current({ quiet: true });
  let finding = chat.finding(number);
  if (chat.fateOf(finding) === "fixed") throw new InputError(`finding ${number} is fixed already`);

  if (finding.suggestion === undefined) {
    const advice = `To do by hand: ${oneLine(finding.fix)}`;
    if (!chat.session.model) throw new InputError(`writing a fix for ${number} needs a model. ${advice}`);
    const { model, doubt } = await chat.model(signal);
    if (doubt) throw new InputError(`${doubt}, so it may not edit files. ${advice}`);
    screen.wait("Writing a fix");
    const metered = meteredModel(model, chat.usage, policy.config.limits, () => {});
    const [fixed] = await explainAndFix([finding], { change, model: metered, tools, signal });
    if (fixed?.suggestion === undefined) throw new InputError(`no fix for ${number} passed the checks. ${advice}`);
    finding = fixed;
    chat.findings()[number - 1] = fixed;
  }

  screen.print(patchText(finding, screen.options()));
  const root = chat.state.target.url ? undefined : change.root;
  if (!root) return screen.say("This change is not in a working tree here, so the fix is only shown.", "dim");
  if (!(await chat.input.confirm("Apply it? [y/N]"))) return screen.say("Left as it is.", "dim");
  const [outcome] = await applyFixes(root, [afterFixes(finding, chat.state.applied)]);
  if (outcome?.refused) throw new InputError(`the fix was not applied: ${outcome.refused}`);
  chat.state.applied.push(finding);
  screen.say(`Applied to ${finding.path}.`, "green");
}

/** The finding at the lines to which earlier fixes have moved it. */
function afterFixes(finding: Finding, applied: Finding[]): Finding {
  const growth = ({ suggestion, fromLine, toLine }: Finding) =>
    (suggestion ? suggestion.split("\n").length : 0) - (toLine - fromLine + 1);
  const moved = <T extends Span>(span: T): T => {
    const above = applied.filter(({ path, toLine }) => !span.side && path === span.path && toLine < span.fromLine);
    const shift = above.reduce((sum, fix) => sum + growth(fix), 0);
    return { ...span, fromLine: span.fromLine + shift, toLine: span.toLine + shift };
  };
  return { ...moved(finding), evidence: finding.evidence.map(moved) };
}
