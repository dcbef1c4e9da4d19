import { z } from "zod";
import { overlaps, proofSchema } from "../../policies/index.js";
import { once, unique } from "../../util/index.js";
import { defineTool, spanSchema, type Tool } from "../tool.js";
import { compareSides, trySuggestions } from "./compare.js";
import { shortfallOf } from "./explore.js";
import { recheck, testClaim } from "./proofs.js";
import { noRuns, sentenceOf } from "./sentence.js";
import { findTargets, pathOf, runsBehind } from "./targets.js";
import {
  callsRequestSchema,
  callsResultSchema,
  faultStates,
  type RunContext,
  type Runs,
  runsSchema,
  scriptResultSchema,
} from "./types.js";
import { CannotRun, Workshop, whyNotRun } from "./workshop.js";

const noDifference = "No difference was found.";
const maxScriptLength = 1500;

type Targets = () => ReturnType<typeof findTargets>;

/** The tools that run the change's code, all of it in the sandbox. */
export function runTools(context: RunContext): Tool[] {
  const workshop = new Workshop(context);
  const targets = once(() => findTargets(context));
  return [
    changeTool(workshop, targets),
    callsTool(workshop, targets),
    scriptTool(workshop, targets),
    proofTool(workshop, targets),
  ];
}

const changeTool = (workshop: Workshop, targets: Targets) =>
  defineTool({
    name: "run_change",
    description:
      "Calls the changed functions and their callers before and after the change, and runs the tests that reach it.",
    input: z.object({}),
    output: runsSchema,
    async run(_, signal) {
      const work = async (): Promise<Runs> => {
        const found = await targets();
        if (found.targets.length) await workshop.sandbox(signal);
        return compareSides(found, workshop, signal);
      };
      const runs = await workshop.stored("change", work).catch((error) => noRuns(`${whyNotRun(error)}.`));
      const lines = [...runs.findings.map(({ title }) => title), ...runs.behaviour.map(sentenceOf), ...runs.notes];
      return { text: lines.join("\n") || noDifference, data: runs as never };
    },
  });

const callsTool = (workshop: Workshop, targets: Targets) =>
  defineTool({
    name: "run_calls",
    description: "Makes given calls of one function that run_change left open, before and after the change.",
    input: callsRequestSchema,
    output: callsResultSchema,
    async run(request, signal) {
      const explored = await workshop.stored(request, async () => {
        const target = (await targets()).targets.find(
          ({ head }) => head.symbol === request.symbol && pathOf(head) === request.path,
        );
        if (!target) throw new CannotRun(`${request.symbol} is neither a changed function nor a caller that was run`);
        // Thrown here, the lack of a sandbox is not stored.
        await workshop.sandbox(signal);
        return trySuggestions(target, request, workshop, signal);
      });
      const { reached, difference } = explored;
      const cutShort = shortfallOf(explored);
      const otherwise = reached ? noDifference : "No call ran a changed line.";
      const text = difference ? sentenceOf(difference) : cutShort ? `The run cannot tell: ${cutShort}.` : otherwise;
      return { text, data: { reached, cutShort, difference } };
    },
  });

const scriptTool = (workshop: Workshop, targets: Targets) =>
  defineTool({
    name: "run_script",
    description:
      "Runs a short script at the end of a Python, JavaScript or TypeScript file, to test a claim about some of its lines.",
    offer: {
      sample: { path: "a.py", fromLine: 3, toLine: 6, script: "total([])" },
      hint: "tests a claim on these lines (Python, JS, TS). The script runs at the end of the file, with its names; you get its last value and what it prints. An undefined name is a stand-in",
      trustedOnly: true,
    },
    input: spanSchema.omit({ side: true }).extend({ script: z.string().max(maxScriptLength) }),
    output: scriptResultSchema,
    async run({ script, ...at }, signal) {
      const { text, proof } = await workshop.stored([at, script], () => testClaim(at, script, workshop, signal));
      if (!proof) return { text, data: { at, proof } };
      const runs = Object.values(await targets())
        .flat()
        .filter(({ head: { declaration } }) => overlaps(declaration.file.spanOf(declaration), at))
        .flatMap(runsBehind);
      return { text, data: { at, proof: { ...proof, runs: unique(runs) } } };
    },
  });

const proofTool = (workshop: Workshop, targets: Targets) =>
  defineTool({
    name: "run_proof",
    description: "Runs a finding's proof again with some files patched.",
    input: z.object({
      proof: proofSchema,
      files: z.record(z.string(), z.string()).describe("The whole text, by path."),
    }),
    output: z.object({ fault: z.enum(faultStates).optional() }),
    async run({ proof, files }, signal) {
      const data = await workshop.stored([proof, files], async () => ({
        fault: await recheck(proof, files, (await targets()).targets, workshop, signal),
      }));
      const texts = { gone: "The fault is gone.", remains: "The fault remains." };
      return { text: data.fault ? texts[data.fault] : "The run cannot tell.", data };
    },
  });
