import type { Report } from "../../agent/report/types.js";
import { restsOnModel, wasJudged, wasSought } from "../../agent/review/sought.js";
import type { Change } from "../../mcp-servers/repo/index.js";
import { joinRuns } from "../../mcp-servers/run/ran.js";
import { type Finding, quoteOf, ruleIdOf } from "../../policies/index.js";
import { memoize, sha256 } from "../../util/index.js";
import { functionOf, lateAmong, type Reading, readingOf } from "./late.js";

/** An open finding, with a hash of its files and one of the base and the policy under which it was found. */
interface Open {
  finding: Finding;
  files: string;
  ground: string;
}

/** What the next review of the same scope is compared with. */
export interface Baseline {
  open: Open[];
  reading?: Reading;
}

/** Sets a review beside the one before it, and gives what the one after it needs. */
export async function compareWith(earlier: Baseline | undefined, given: Report, change: Change) {
  const { readerHash, base, policyHash } = given.provenance;
  const ground = sha256([base, policyHash]);
  const reader = sha256([readerHash, ground, given.ranInFull]);
  const hashOf = memoize(async (path) => sha256([await change.head.read(path)]));
  const filesOf = async ({ evidence }: Finding) => sha256(await Promise.all(evidence.map(({ path }) => hashOf(path))));

  const late = earlier?.reading?.reader === reader ? await lateAmong(given.findings, earlier.reading, change) : [];
  const findings = given.findings.filter((finding) => !late.includes(finding));

  async function fateOf({ finding, ...then }: Open): Promise<"fixed" | "dropped" | "unchecked"> {
    const isOpen = holds([...given.leads, ...given.unconfirmed], finding);
    if (isOpen || !wasSought(finding, given)) return "unchecked";
    if (then.ground !== ground) {
      // The fault may just have become part of the base.
      const text = await change.head.read(finding.path);
      return text?.includes(quoteOf(finding)) ? "dropped" : "fixed";
    }
    return restsOnModel(finding) && then.files === (await filesOf(finding)) ? "dropped" : "fixed";
  }
  const { gone, fresh, formerOf } = pairUp(earlier?.open ?? [], findings, given.suppressed);
  const fates = await Promise.all(gone.map(fateOf));
  const withFate = (fate: string) => gone.filter((_, index) => fates[index] === fate);
  const findingsWith = (fate: string) => withFate(fate).map(({ finding }) => finding);

  const apart = late.length ? ` Listed apart, as new on code that the model had passed: ${late.length}.` : "";
  const review: Report = {
    ...given,
    summary: given.summary + apart,
    findings,
    late,
    since: earlier && {
      fixed: findingsWith("fixed"),
      dropped: findingsWith("dropped"),
      unchecked: findingsWith("unchecked"),
      new: fresh.map(({ fingerprint }) => fingerprint),
    },
  };
  const open = await Promise.all(
    findings.map(async (finding) => ({
      finding: withRunsOf(formerOf.get(finding), finding),
      files: await filesOf(finding),
      ground,
    })),
  );
  const reading = readerHash && wasJudged(given) ? await readingOf(review, change, reader) : earlier?.reading;
  return { review, baseline: { open: [...withFate("unchecked"), ...open], reading } };
}

const holds = (list: Finding[], { fingerprint }: Finding) => list.some((each) => each.fingerprint === fingerprint);

function withRunsOf(former: Finding | undefined, finding: Finding): Finding {
  const { proof } = finding;
  return former && proof
    ? { ...finding, proof: { ...proof, runs: joinRuns(former.proof?.runs, proof.runs) } }
    : finding;
}

/** An edit that fails to mend a line changes its fingerprint, so the same kind of fault in that function stands in. */
function pairUp(earlier: Open[], findings: Finding[], waived: Finding[]) {
  const kindOf = (finding: Finding) => `${ruleIdOf(finding)} ${functionOf(finding)}`;
  const known = new Map(earlier.map(({ finding }) => [finding.fingerprint, finding]));
  const formerOf = new Map(findings.map((finding) => [finding, known.get(finding.fingerprint)]));
  const gone: Open[] = [];
  for (const open of earlier.filter(({ finding }) => !holds(findings, finding) && !holds(waived, finding))) {
    const successor = findings.find((finding) => !formerOf.get(finding) && kindOf(finding) === kindOf(open.finding));
    if (successor) formerOf.set(successor, open.finding);
    else gone.push(open);
  }
  return { gone, fresh: findings.filter((finding) => !formerOf.get(finding)), formerOf };
}
