import type { Change } from "../../mcp-servers/repo/index.js";
import type { Span } from "../../policies/index.js";
import { openPull, type PullCase } from "../aacr/clones.js";
import { openCase } from "../breakage/cases.js";
import { type BreakageCase, isHarmless } from "../breakage/types.js";
import { shuffled } from "../random.js";
import type { Comment } from "../run/index.js";

export const groups = {
  accepted: "Accepted comments (keep)",
  rejected: "Rejected comments (drop)",
  true: "True claims on faulty cases (keep)",
  false: "False claims on harmless twins (drop)",
};
export type Group = keyof typeof groups;

/** The claims on one change, each with the answer that the filter is not shown. */
export interface ClaimSet {
  id: string;
  open(): Promise<Change>;
  claims: (Span & { text: string; group: Group })[];
}

/** Accepted and rejected comments are shuffled together, so that their order gives nothing away. */
export function datasetClaims(accepted: PullCase[], rejected: PullCase[], seed: number): ClaimSet[] {
  const labelled = (comments: Comment[], group: Group) =>
    comments.flatMap(({ at, text }) => (at ? [{ ...at, text, group }] : []));
  return accepted.map((pull) => {
    const others = rejected.find(({ id }) => id === pull.id)?.comments ?? [];
    const claims = shuffled([...labelled(pull.comments, "accepted"), ...labelled(others, "rejected")], [seed, pull.id]);
    return { id: pull.id, open: () => openPull(pull), claims };
  });
}

export const generatedClaims = (cases: BreakageCase[]): ClaimSet[] =>
  cases.flatMap((item) => {
    const [site] = item.sites;
    if (!site || !item.claim) return [];
    const claim = { ...site, text: item.claim, group: isHarmless(item.kind) ? "false" : "true" } as const;
    return [{ id: item.id, open: () => openCase(item), claims: [claim] }];
  });
