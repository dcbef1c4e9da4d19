import { type Config, namesRule, type Severity } from "../../policies/index.js";
import { ignoredIn } from "./ignored.js";
import type { CheckContext, Hit } from "./types.js";

/** What the config says about a rule. Its own id wins over any glob, and a longer glob over a shorter one. */
export function ruleSetting(id: string, config: Config): Severity | "off" | undefined {
  const lower = id.toLowerCase();
  const entries = Object.entries(config.rules).sort(([a], [b]) => b.length - a.length);
  const entry = entries.find(([key]) => key.toLowerCase() === lower) ?? entries.find(([key]) => namesRule([key], id));
  return entry?.[1];
}

/** The hits that the config leaves, with the severity that it gives them. */
export function configured<Found extends Hit>(hits: Found[], { change, policy }: CheckContext): Found[] {
  const isIgnored = ignoredIn(change, policy.config);
  return hits.flatMap((hit) => {
    const setting = ruleSetting(hit.rule.id, policy.config);
    if (setting === "off" || isIgnored(hit.path)) return [];
    return [setting ? { ...hit, severity: setting } : hit];
  });
}
