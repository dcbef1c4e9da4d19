import { randomUUID } from "node:crypto";
import type { Review } from "../../agent/review/index.js";
import { failOnOf, type Policy, type Severity } from "../../policies/index.js";
import type { Checkout } from "../clones.js";
import type { Footing, Reviewed } from "../facts.js";
import type { Forge } from "../forges/index.js";
import { allHunks, anchorOf, footingOf, lostStretches } from "./anchor.js";
import { ruleUrls } from "./rule-links.js";

interface Surroundings {
  forge: Forge;
  policy: Policy;
  /** What the request's earlier findings rest on. */
  earlier: Pick<Footing, "stretches">[];
  publicUrl?: string;
  /** `--fail-on`, if it was given. */
  failOn?: Severity;
}

/** Takes from the change what posting will need, so that nothing later has to fetch it. */
export async function reviewedOf(
  review: Review,
  { change, tip }: Checkout,
  { forge, policy, earlier, publicUrl, failOn }: Surroundings,
): Promise<Reviewed> {
  const { files } = change;
  const past = (await change.removedSecrets?.()) ?? [];
  const inHead = review.findings.filter(({ commit }) => !commit);
  return {
    id: randomUUID(),
    review: { ...review, preExisting: review.preExisting.slice(0, 1000) },
    tip,
    files: files.map(({ path, oldPath, kind, modeChanged }) => ({ path, oldPath, kind, modeChanged })),
    failOn: failOnOf(policy, failOn),
    linkedFiles: policy.linkedFiles,
    ruleUrls: ruleUrls(review.findings, { forge, tip, ruleFiles: policy.ruleFiles, publicUrl }),
    places: Object.fromEntries(
      inHead.map((one) => [one.fingerprint, { anchor: anchorOf(one, files), ...footingOf(one, files) }]),
    ),
    hunks: allHunks(files),
    lostStretches: lostStretches(earlier, files),
    secretPaths: [...files, ...past.map(({ file }) => file)].flatMap(({ path, secrets }) =>
      secrets.length ? path : [],
    ),
  };
}
