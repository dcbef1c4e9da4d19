import { existsSync } from "node:fs";
import { z } from "zod";
import { oneLine, patchText, placeOf } from "../agent/report/index.js";
import { applyFixes } from "../app/apply-fixes.js";
import { type Change, openSnapshotChange } from "../mcp-servers/repo/index.js";
import { spanSchema } from "../mcp-servers/tool.js";
import { type Finding, InputError, parseSettings, severities } from "../policies/index.js";
import { readInput, sessionFor } from "./environment.js";
import type { ModelFlags } from "./options.js";

type FixFlags = ModelFlags & { all?: boolean; repo?: string };

const text = z.string();
const savedFinding = z
  .looseObject({
    ...spanSchema.shape,
    ...{ title: text, why: text, fix: text, fingerprint: text, severity: z.enum(severities) },
    suggestion: text.optional(),
    evidence: z.array(spanSchema.extend({ quote: text })),
  })
  .refine(({ fromLine, toLine }) => fromLine >= 1 && fromLine <= toLine, "its lines are not a range");
const savedReview = z.object({ findings: z.array(savedFinding, "expected the output of `review --format json`") });

const print = (line: string) => process.stdout.write(`${line}\n`);
const hasFix = ({ suggestion }: Finding) => suggestion !== undefined;

/** Exits 1 when a chosen fix was refused. */
export async function runFix(first: string, rest: string[], flags: FixFlags): Promise<number> {
  // As in `review --format json | proofmark fix 1 3`.
  const isChoice = /^(\d+(,\d+)*|[\da-f]{16})$/.test(first) && !existsSync(first);
  const [file, choices] = isChoice ? ["-", [first, ...rest]] : [first, rest];
  if (file === "-" && process.stdin.isTTY) throw new InputError("name a review saved with `review --format json`");
  const saved = parseSettings(savedReview, await readInput(file), file === "-" ? "standard input" : file);
  const findings = saved.findings as unknown as Finding[];
  const heading = (finding: Finding) => {
    const number = findings.findIndex(({ fingerprint }) => fingerprint === finding.fingerprint) + 1;
    return oneLine(`${number}. ${placeOf(finding)} ${finding.title} [${finding.fingerprint}]`);
  };

  const picked = choices.flatMap((choice) => choice.split(",")).map((choice) => pick(findings, choice));
  const chosen = [...new Set([...picked, ...(flags.all ? findings.filter(hasFix) : [])])];
  if (!chosen.length) {
    for (const finding of findings)
      print(`${heading(finding)}\n${hasFix(finding) ? patchText(finding) : "No checked fix."}\n`);
    print(`${findings.filter(hasFix).length} of ${findings.length} findings have a checked fix.`);
    if (findings.length) print("Name findings by number to fix them; --all applies every checked fix.");
    return 0;
  }

  const tree = await openSnapshotChange(flags.repo);
  try {
    if (!tree.root) throw new InputError("a bare repository has no working tree to fix");
    const outcomes = await applyFixes(tree.root, await withModelFixes(chosen, tree, flags));
    for (const { finding, refused } of outcomes) {
      print(
        refused
          ? `Refused ${heading(finding)}: ${oneLine(refused)}`
          : `Applied ${heading(finding)}\n${patchText(finding)}`,
      );
    }
    return outcomes.some(({ refused }) => refused) ? 1 : 0;
  } finally {
    await tree.close();
  }
}

function pick(findings: Finding[], choice: string): Finding {
  const found = findings.find(({ fingerprint }) => fingerprint === choice) ?? findings[Number(choice) - 1];
  if (!found) throw new InputError(`the review has ${findings.length} findings, and none is "${choice}"`);
  return found;
}

async function withModelFixes(chosen: Finding[], tree: Change, flags: FixFlags): Promise<Finding[]> {
  if (chosen.every(hasFix)) return chosen;
  const [{ proposeFixes }, session] = await Promise.all([import("../app/propose-fixes.js"), sessionFor(flags)]);
  try {
    return session.model ? await proposeFixes(chosen, tree, { ...session, model: session.model }) : chosen;
  } finally {
    await session.close();
  }
}
