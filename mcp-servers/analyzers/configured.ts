import { ruleSetting } from "../../policies/index.js";
import { ignoredIn } from "./ignored.js";
import type { CheckContext, Hit } from "./types.js";

/** The hits that the config leaves, with the severity that it gives them. */
export function configured<Found extends Hit>(hits: Found[], { change, policy }: CheckContext): Found[] {
  const isIgnored = ignoredIn(change, policy.config);
  return hits.flatMap((hit) => {
    const setting = ruleSetting(hit.rule.id, policy.config);
    if (setting === "off" || isIgnored(hit.path)) return [];
    return [setting ? { ...hit, severity: setting } : hit];
  });
}
