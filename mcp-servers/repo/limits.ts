const MiB = 2 ** 20;

export const limits = {
  /** A larger file is neither read nor searched. If it changed, it ends as unreviewed. */
  fileBytes: 8 * MiB,
  /** Both versions of all changed files. Files past this end as unreviewed. */
  changeBytes: 256 * MiB,
  changedFiles: 20_000,
  diffBytes: 64 * MiB,
  /** An analyzer's report. */
  reportBytes: 200e6,
  /** The highest line number a pasted diff may name. */
  diffLine: 2_000_000,
  /** Text that one snapshot keeps in memory. */
  cachedCharacters: 32 * MiB,
  regexSeconds: 2,
  grepSeconds: 20,
};
