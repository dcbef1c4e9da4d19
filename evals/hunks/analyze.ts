import { connectTools } from "../../agent/tools/index.js";
import type { Grounding } from "../../mcp-servers/analyzers/index.js";
import { isMisraRule } from "../../mcp-servers/analyzers/outside/rule-texts.js";
import { changeBetween, type Snapshot } from "../../mcp-servers/repo/index.js";
import { barePolicy, operatorConfigSchema } from "../../policies/index.js";
import { closing } from "../../util/index.js";

const policy = barePolicy({ standards: ["misra-c2012"] });

/** Grounds a change to one file as a review does, with the operator's rule texts and nothing else of theirs. */
export async function analyze(
  { base, head, path }: { base: Snapshot; head: Snapshot; path: string },
  ruleTexts: string[] = [],
) {
  const change = await changeBetween(base, head, [path]);
  const tools = await connectTools(change, policy, {
    operator: operatorConfigSchema.parse({ analyzers: { ruleTexts } }),
  });
  const { data, text } = await tools.call<Grounding>("findings");
  // What cppcheck's MISRA addon reports in head and not in base.
  const violations = data?.findings.filter(({ ruleId = "" }) => isMisraRule(ruleId)) ?? [];
  return closing({ change, tools, violations, failures: data?.failures ?? [text], close: tools.close });
}
