// The parts of GitHub's API and webhooks that Gitea copies.

import { createHmac } from "node:crypto";
import { z } from "zod";
import { part, requestNumber, type StatusText, statusOf } from "./http.js";
import { type Comment, type Forge, type Hint, isOurStatus, type ListedRequest, type Status } from "./types.js";

export const hexSignature = (secret: string, body: Buffer): string =>
  createHmac("sha256", secret).update(body).digest("hex");

const githubPayload = z.object({
  repository: z.object({ full_name: z.string() }),
  pull_request: part({ number: requestNumber }),
  issue: part({ number: requestNumber, pull_request: z.unknown().optional() }),
  context: z.unknown().optional(),
});

export function hintInGitHubPayload(payload: unknown): Hint | undefined {
  const { data } = githubPayload.safeParse(payload);
  if (!data || isOurStatus(String(data.context)) || (data.issue && !data.issue.pull_request)) return undefined;
  return { repository: data.repository.full_name, number: (data.pull_request ?? data.issue)?.number };
}

export interface GitHubPull {
  number: number;
  html_url: string;
  title: string;
  body: string | null;
  user: { login: string } | null;
  requested_reviewers?: ({ login: string } | null)[] | null;
  state: string;
  updated_at: string;
  head: { sha: string; ref: string };
  base: { ref: string };
}

export const listedOf = ({ number, head, base, updated_at, requested_reviewers }: GitHubPull): ListedRequest => ({
  number,
  head: head.sha,
  target: base.ref,
  updatedAt: Date.parse(updated_at),
  reviewers: requested_reviewers?.flatMap((user) => user?.login ?? []) ?? [],
});

export const pullOf = (data: GitHubPull & { merged: boolean; state: "open" | "closed" }) => ({
  number: data.number,
  url: data.html_url,
  title: data.title,
  description: data.body ?? "",
  author: data.user?.login ?? "",
  state: data.merged ? ("merged" as const) : data.state,
  head: data.head.sha,
  source: data.head.ref,
  target: data.base.ref,
});

/** Of each person's verdicts, oldest first, the last one counts. */
export const askingForChanges = (verdicts: { user: string; blocks: boolean }[]): string[] =>
  [...new Map(verdicts.map(({ user, blocks }) => [user, blocks]))].flatMap(([user, blocks]) => (blocks ? user : []));

export const commentOf = (
  data: { id: number; html_url: string; body?: string; user: { login: string } | null },
  byBot: boolean,
): Comment => ({ id: data.id, url: data.html_url, author: data.user?.login ?? "", body: data.body ?? "", byBot });

export const unarchived = (all: { full_name: string; archived: boolean }[]): string[] =>
  all.flatMap(({ full_name, archived }) => (archived ? [] : full_name));

export const pullRef = (number: number): string => `refs/pull/${number}/head`;

interface CommitStatus extends StatusText {
  context: string;
  state: string;
}

/** What a commit's statuses say. `list` gives all that it has had, oldest first, and the last of each name counts. */
export function statusReaders(list: (commit: string) => Promise<CommitStatus[]>): Pick<Forge, "checks" | "statuses"> {
  const latest = async (commit: string) => [...new Map((await list(commit)).map((one) => [one.context, one]))];
  const read = (one: CommitStatus) => statusOf(one.state as Status["state"], one);
  return {
    checks: async ({ head }) =>
      (await latest(head)).map(([name, { state }]) => ({ name, succeeded: state === "success" })),
    statuses: async ({ commit }) =>
      new Map((await latest(commit)).flatMap(([name, one]) => (isOurStatus(name) ? [[name, read(one)]] : []))),
  };
}
