import { z } from "zod";
import { type Finding, registryEntrySchema } from "../../policies/index.js";
import { InputError, once } from "../../util/index.js";
import { defineTool, spanSchema, type Tool } from "../tool.js";
import { knownRules, ruleNamed } from "./checks.js";
import { describeRule, registryEntry } from "./describe-rule.js";
import { runChecks } from "./ground.js";
import { checkPatchTool } from "./patch/tool.js";
import { accountSchema, type CheckContext, type Grounding } from "./types.js";

const maxListed = 60;

const graded = registryEntrySchema.pick({ title: true, category: true, severity: true }).shape;
const findingsSchema = z.array(
  z.looseObject({ ...spanSchema.shape, ...graded, why: z.string(), fix: z.string(), fingerprint: z.string() }),
);

type Run = ReturnType<typeof runChecks>;

export function analyzerTools(context: CheckContext): Tool[] {
  const run = once(() => runChecks(context));
  return [
    findingsTool(run),
    explainRuleTool(context, run),
    checkPatchTool(context, async () => (await run()).grounding),
  ];
}

const findingsTool = (run: () => Run) =>
  defineTool({
    name: "findings",
    description: "What rules, analyzers and the build found in this change, and the leads that they could not prove.",
    input: z.object({ path: z.string().optional().describe("Only this file.") }),
    output: z.object({
      findings: findingsSchema,
      leads: findingsSchema,
      preExisting: findingsSchema,
      ...accountSchema.shape,
      inputError: z.string().optional(),
    }),
    async run({ path }) {
      const only = (findings: Finding[]) =>
        findings.filter((finding) => !path || finding.path === path).map((finding) => ({ ...finding }));
      try {
        const { grounding } = await run();
        const data = {
          ...grounding,
          findings: only(grounding.findings),
          leads: only(grounding.leads),
          preExisting: only(grounding.preExisting),
        };
        return { text: listing(data), data };
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        // Also a failure, so that a client that does not know `inputError` cannot take this for a clean result.
        const data = { findings: [], leads: [], preExisting: [], failures: [error.message], notes: [] };
        return { text: listing(data), data: { ...data, inputError: error.message } };
      }
    },
  });

function listing({ findings, leads, failures, notes, build }: Grounding): string {
  const line = (label: string) => (f: Finding) => `${f.path}:${f.fromLine} ${label} ${f.ruleId}: ${f.title}`;
  const listed = [...findings.map(line("proven")), ...leads.map(line("lead"))];
  const lines = [
    ...failures.map((failure) => `Failed: ${failure}`),
    ...(build ? [`Build: ${build.status}`] : []),
    ...listed.slice(0, maxListed),
    ...(listed.length > maxListed ? [`${listed.length - maxListed} more; ask for one path.`] : []),
    ...notes,
  ];
  return lines.join("\n") || "No findings.";
}

const explainRuleTool = ({ policy }: CheckContext, run: () => Run) =>
  defineTool({
    name: "explain_rule",
    description: "The rationale and remedy of a rule.",
    offer: { sample: { id: "a rule" } },
    input: z.object({ id: z.string() }),
    output: z.object({ rule: registryEntrySchema }),
    async run({ id }) {
      // The run's own texts come first: an imported or licensed text is fuller than our summary.
      const found = ruleNamed((await run()).rules, id) ?? ruleNamed(knownRules(policy), id);
      if (!found) throw new InputError(`there is no rule "${id}"`);
      const rule = registryEntry(found);
      return { text: describeRule(rule), data: { rule } };
    },
  });
