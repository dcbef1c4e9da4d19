export const hookNames = ["pre-commit", "pre-push"] as const;
export type HookName = (typeof hookNames)[number];

export interface CiSystem {
  /** A path that shows a repository to use it. */
  sign: string;
  job: string;
  /** Where the job goes, to be included, when that file is the team's own pipeline. */
  included?: string;
}

/** Each has a template of its name in `examples/ci/`. */
export const ciSystems = {
  github: { sign: ".github/workflows", job: ".github/workflows/proofmark.yml" },
  gitlab: { sign: ".gitlab-ci.yml", job: ".gitlab-ci.yml", included: ".gitlab/proofmark.yml" },
} as const satisfies Record<string, CiSystem>;
export type CiName = keyof typeof ciSystems;
export const ciNames = Object.keys(ciSystems) as CiName[];
