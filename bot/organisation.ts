import { atLeast, type Config, filterSettings, mayOverlap, mayWin, namesRule, type Policy } from "../policies/index.js";
import { pickBy, unique } from "../util/index.js";
import type { Organisation } from "./config.js";

/** The repository's policy, made at least as strict as the organisation's. */
export function underOrganisation(policy: Policy, organisation: Organisation): Policy {
  const { config } = policy;
  const { failOn = config.failOn, filter = config.filter, standards } = organisation;
  // Ignoring a file switches every rule off for it.
  const requiresRules = standards.length > 0 || Object.keys(organisation.rules).length > 0;
  const ignore = organisation.ignore ?? (requiresRules ? [] : config.ignore);
  const isLocked = (rule: string) =>
    namesRule(Object.keys(organisation.rules), rule) && !namesRule(organisation.deviable, rule);
  return {
    ...policy,
    config: {
      ...config,
      ignore,
      failOn: atLeast(failOn, config.failOn) ? config.failOn : failOn,
      filter: filterSettings.indexOf(config.filter) > filterSettings.indexOf(filter) ? config.filter : filter,
      rules: mergeRules(config.rules, organisation),
      standards: unique([...standards, ...config.standards]),
    },
    deviations: policy.deviations.filter(({ rule }) => !isLocked(rule)),
    guidelines: [...organisation.guidelines, ...policy.guidelines],
  };
}

/** A repository's entry goes if it would win with less. */
function mergeRules(own: Config["rules"], { rules: required, standards }: Organisation): Config["rules"] {
  const kept = pickBy(
    own,
    (setting, key) =>
      !(setting !== "critical" && standards.some((standard) => mayOverlap(key, standard))) &&
      Object.entries(required).every(
        ([over, floor]) => !mayWin(key, over) || (setting !== "off" && atLeast(setting, floor)),
      ),
  );
  return { ...required, ...kept };
}
