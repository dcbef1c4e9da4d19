import { connectTools, type Tools } from "../../agent/tools/index.js";
import type { Grounding } from "../../mcp-servers/analyzers/index.js";
import { type Change, changeBetween, type Snapshot } from "../../mcp-servers/repo/index.js";
import { configSchema, type Finding, type OperatorConfig, operatorConfigSchema } from "../../policies/index.js";

export interface Analysis {
  change: Change;
  tools: Tools;
  /** What cppcheck's MISRA addon reports in head and not in base. */
  violations: Finding[];
  failures: string[];
}

const policy = {
  config: configSchema.parse({ standards: ["misra-c2012"] }),
  deviations: [],
  guidelines: [],
  ruleFiles: [],
};

/** Grounds a change to one file as a review does, with the operator's rule texts and nothing else of theirs. */
export async function analyzing<T>(
  { base, head, path }: { base: Snapshot; head: Snapshot; path: string },
  ruleTexts: OperatorConfig["analyzers"]["ruleTexts"],
  work: (analysis: Analysis) => T | Promise<T>,
): Promise<T> {
  const change = await changeBetween(base, head, [path]);
  const tools = await connectTools(change, policy, {
    operator: operatorConfigSchema.parse({ analyzers: { ruleTexts } }),
  });
  try {
    const { data, text } = await tools.call<Grounding>("findings");
    const violations = data?.findings.filter(({ ruleId }) => ruleId?.startsWith("misra-")) ?? [];
    return await work({ change, tools, violations, failures: data?.failures ?? [text] });
  } finally {
    await tools.close();
  }
}
