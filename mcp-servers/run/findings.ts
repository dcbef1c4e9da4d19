import { type Finding, lineSpan, overlaps, type Span } from "../../policies/index.js";
import { plural, unique } from "../../util/index.js";
import { configured } from "../analyzers/configured.js";
import type { Hit } from "../analyzers/index.js";
import { toolText } from "../analyzers/outside/to-hit.js";
import { runRules } from "../analyzers/run-rules.js";
import { toFindings } from "../analyzers/to-findings.js";
import { readLines } from "../repo/index.js";
import type { NewFailures } from "./project-tests.js";
import { maxTestsKept, testId } from "./ran.js";
import { sentenceOf, testScript } from "./sentence.js";
import type { Difference, Proof, RunContext } from "./types.js";

type Proven = Hit & { proof: Proof };

export const brokenCall = (difference: Difference, site: Span): Proven => ({
  ...difference.at,
  rule: runRules.callBreaks,
  title: toolText(`${difference.call} now ${difference.after}`, 120),
  why: `${sentenceOf(difference)} ${site.path}:${site.fromLine} makes this call.`,
  evidence: [site],
  proof: difference.proof,
});

export async function failingTests({ path, at, failures }: NewFailures, { change }: RunContext): Promise<Proven> {
  const { name, failure } = failures[0] ?? { name: "", failure: "" };
  const others = failures.length - 1;
  const more = others > 0 ? `, as ${others > 1 ? "do" : "does"} ${plural(others, "more test")}` : "";
  const lines = await readLines(change.head, path);
  const ownName = name.replace(/\[.*|.*::/g, "");
  const titles = lines.map((line) => /\(\s*["'`](.{4,}?)["'`],/.exec(line)?.[1]);
  const found = lines.findIndex((text, index) => text.includes(ownName) || name.endsWith(titles[index] ?? "\n"));
  const what =
    name === path ? `The tests of ${path} passed, and now do not load` : `The test ${name} passed, and now fails`;
  return {
    ...at,
    rule: runRules.testFails,
    title: toolText(what + more, 160),
    why: `In ${path}: ${toolText(failure)}`,
    evidence: [lineSpan(path, Math.max(found, 0) + 1)],
    proof: {
      script: testScript(path, toolText(name, 2000)),
      before: "passed",
      after: `fails: ${toolText(failure)}`,
      runs: failures.slice(0, maxTestsKept).map((test) => testId(path, test.name)),
    },
  };
}

export async function findingsOf(proven: Proven[], context: RunContext): Promise<Finding[]> {
  const hits = configured(proven, context);
  const findings = await toFindings(hits, context);
  return findings.map((finding) => {
    // Tests of one name in several files make one finding, which stands until all of them pass.
    const proofs = hits
      .filter((hit) => hit.title === finding.title && overlaps(hit, finding))
      .map(({ proof }) => proof);
    return { ...finding, proof: proofs[0] && { ...proofs[0], runs: unique(proofs.flatMap(({ runs = [] }) => runs)) } };
  });
}
