import { namesRule, type Policy, type Rule, resemblesRuleId } from "../../policies/index.js";
import { InputError, messageOf, unique } from "../../util/index.js";
import { allChecks, knownRules } from "./checks.js";
import { configured } from "./configured.js";
import { withoutEchoes } from "./echoes.js";
import { onePerCause } from "./one-per-cause.js";
import { combined } from "./results.js";
import { toFindings } from "./to-findings.js";
import type { CheckContext, CheckResult, Grounding, Hit } from "./types.js";

/** All that programs can say about a change. Deviations are not applied here. */
export const ground = async (context: CheckContext): Promise<Grounding> => (await runChecks(context)).grounding;

/** `rules` holds those that were hit in this run, such as an imported report's. */
export async function runChecks(
  context: CheckContext,
  checks = allChecks,
): Promise<{ grounding: Grounding; rules: Rule[] }> {
  // Every check ends before an error leaves, so that no process outlives the change that it reads.
  const outcomes = await Promise.allSettled(checks.map(async (check) => check.run(context)));
  context.signal?.throwIfAborted();
  const results = outcomes.map((outcome, index): CheckResult => {
    if (outcome.status === "fulfilled") return outcome.value;
    if (outcome.reason instanceof InputError) throw outcome.reason;
    return { hits: [], failures: [`The ${checks[index]?.name} check failed: ${messageOf(outcome.reason)}`] };
  });

  const { hits, preExisting: oldHits, failures, notes, unchecked: listed } = combined(results);
  const found = await toFindings(await onePerCause(withoutEchoes(configured(hits, context)), context), context);
  const rules = [...hits, ...oldHits].map(({ rule }) => rule);
  const build = results.find((result) => result.build)?.build;
  const unchecked = listed.filter(({ paths }) => paths.length);
  return {
    grounding: {
      findings: found.filter(({ confidence }) => confidence === 1),
      leads: found.filter(({ confidence }) => confidence < 1),
      preExisting: await toFindings(configured(oldHits, context), context),
      failures,
      notes: [...notes, ...misspeltSettings(hits, rules, context.policy)],
      ...(unchecked.length > 0 && { unchecked }),
      ...(build && { build }),
    },
    rules,
  };
}

/** Outside analyzers bring ids of their own, so an unknown one is no error. It is named when it nearly fits a hit. */
function misspeltSettings(hits: Hit[], learned: Rule[], policy: Policy): string[] {
  const ids = unique(hits.map(({ rule }) => rule.id));
  const isAmong = (key: string, rules: Rule[]) => rules.some(({ id }) => namesRule([key], id));
  return Object.keys(policy.config.rules).flatMap((key) => {
    const meant = ids.find((id) => resemblesRuleId(key, id));
    // `knownRules` loads every rule pack, so it comes last.
    return meant && !isAmong(key, learned) && !isAmong(key, knownRules(policy))
      ? `The config names the rule ${key}, which does not cover ${meant}. Is it misspelt?`
      : [];
  });
}
