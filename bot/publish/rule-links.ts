import { knownRules, parseRuleFile } from "../../mcp-servers/analyzers/index.js";
import { barePolicy, type Finding, lineSpan, type Policy, type Rule, standards } from "../../policies/index.js";
import { unique } from "../../util/index.js";
import type { Forge } from "../forges/index.js";

/** The rules that Proofmark ships, which anyone may read. A team's own stay in its repository. */
export const shippedRules = (): Rule[] => knownRules(barePolicy({ standards: [...standards] }));

/** A team's rule links to its file on the target branch; one of ours to its page on the service, if there is one. */
export function ruleUrls(
  findings: Finding[],
  {
    forge,
    ruleFiles,
    tip,
    publicUrl,
  }: { forge: Forge; ruleFiles: Policy["ruleFiles"]; tip: string; publicUrl?: string },
): Record<string, string> {
  const shipped = new Set(publicUrl ? shippedRules().map(({ id }) => id) : []);
  const own = ruleFiles.flatMap(({ path, text }) => parseRuleFile(path, text));
  const urlOf = (id: string) => {
    const { file, line } = own.find((rule) => rule.id === id) ?? {};
    if (file && line) return forge.linkTo(tip, lineSpan(file, line));
    return shipped.has(id) ? `${publicUrl}/rules/${encodeURI(id)}` : undefined;
  };
  const ids = unique(findings.flatMap(({ ruleId }) => ruleId ?? []));
  return Object.fromEntries(ids.map((id) => [id, urlOf(id)]).filter(([, url]) => url));
}
