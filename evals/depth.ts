/** How many of a repository's latest commits are searched for fixes. It is apart so that `--help` loads nothing more. */
export const recentCommits = 3000;
