import { createHash, createHmac } from "node:crypto";
import { z } from "zod";
import type { DiffLine } from "../../mcp-servers/repo/index.js";
import { once, sameSecret } from "../../util/index.js";
import {
  accessAfter,
  ForgeError,
  filePart,
  part,
  refused,
  remoteOf,
  requestNumber,
  restClient,
  type StatusText,
  statusOf,
} from "./http.js";
import {
  type Anchor,
  type Forge,
  type ForgeAddress,
  type ForgeKind,
  type Hint,
  isOurStatus,
  type PullRequest,
  type Status,
  type StatusPlace,
} from "./types.js";

export const gitlab: ForgeKind = {
  open,
  isAuthentic,
  hintIn,
  link: {
    infix: "-/merge_requests",
    nested: true,
    token: "GITLAB_TOKEN",
    sites: ["GITLAB_URL", "CI_SERVER_URL"],
    publicSite: "https://gitlab.com",
  },
};

interface User {
  id: number;
  username: string;
  bot?: boolean;
}

interface MergeRequest {
  id: number;
  iid: number;
  web_url: string;
  title: string;
  description: string | null;
  author: User;
  reviewers?: User[];
  state: string;
  draft: boolean;
  sha: string;
  updated_at: string;
  source_branch: string;
  target_branch: string;
  head_pipeline?: Pipeline | null;
  source_project_id: number;
  target_project_id: number;
  has_conflicts: boolean;
  detailed_merge_status: string;
  diff_refs: { base_sha: string; start_sha: string; head_sha: string } | null;
}

const isFork = (data: MergeRequest) => data.source_project_id !== data.target_project_id;

interface Pipeline {
  id: number;
  project_id: number;
  sha: string;
  ref: string;
  source: string;
}

interface CommitStatus extends StatusText {
  id: number;
  name: string;
  status: string;
}

interface Discussion {
  id: string;
  notes: { id: number; body: string; author: User; system: boolean; resolvable: boolean; resolved?: boolean }[];
}

const unsettled = ["checking", "unchecked", "preparing", "approvals_syncing"];
const levels = { developer: 30, maintainer: 40 };
const states = { pending: "running", success: "success", failure: "failed", error: "failed" };
const statesRead: Record<string, Status["state"]> = { running: "pending", success: "success", failed: "failure" };

/** GitLab runs such a line with the bot's rights. Its idea of a code fence is not relied on. */
const quickAction = /^([ \t]*)(?=\/[a-z_]+(\s|$))/gim;
const defused = (body: string) => body.replaceAll("\r", "").replace(quickAction, "$1\u200b");

function open({ url, repository, token }: ForgeAddress): Forge {
  const api = restClient(`${url}/api/v4`, token);
  const project = `/projects/${encodeURIComponent(repository)}`;
  const request = (number: number) => `${project}/merge_requests/${number}`;
  const discussions = ({ number }: PullRequest) => `${request(number)}/discussions`;

  /** A merged-results pipeline runs on a merge of the commit into its target. */
  async function ranOn(commit: string, { project_id, sha, ref }: Pipeline): Promise<boolean> {
    if (sha === commit) return true;
    if (!/^refs\/merge-requests\/\d+\/(merge|train)$/.test(ref)) return false;
    const merge = await api.get<{ parent_ids: string[] }>(`/projects/${project_id}/repository/commits/${sha}`);
    return merge.parent_ids.includes(commit);
  }

  /**
   * A status is a job in a pipeline. Left to itself, GitLab would make a pipeline of that one job and let it decide the
   * merge. So a status joins the request's pipeline, and gets one of its own only in a project that has no CI.
   */
  async function pipelineAt({
    commit,
    number,
  }: StatusPlace): Promise<(Omit<Pipeline, "id"> & { id?: number }) | undefined> {
    const data = await api.get<MergeRequest>(request(number));
    const isHead = data.sha === commit;
    const known = isHead ? [data.head_pipeline] : await api.get<Pipeline[]>(`${request(number)}/pipelines?per_page=10`);
    for (const pipeline of known) if (pipeline && (await ranOn(commit, pipeline))) return pipeline;
    const recent = isHead && (await api.get<Pipeline[]>(`${project}/pipelines?per_page=100`));
    if (!recent || recent.some(({ source }) => source !== "external")) return undefined;
    // No branch of this project holds a fork's commit, and without a ref GitLab answers 404.
    const ref = isFork(data) ? headRef(number) : data.source_branch;
    return { project_id: data.target_project_id, sha: commit, ref, source: "external" };
  }

  async function jobsAt(at: StatusPlace): Promise<CommitStatus[] | undefined> {
    const pipeline = await pipelineAt(at);
    if (!pipeline) return undefined;
    const { id, project_id, sha, ref } = pipeline;
    const only = id ? `pipeline_id=${id}` : `ref=${encodeURIComponent(ref)}`;
    return api.all<CommitStatus>(`/projects/${project_id}/repository/commits/${sha}/statuses?${only}`);
  }

  return {
    requiresByName: false,

    ping: () => api.get("/user"),

    async repositories() {
      const path = "/projects?membership=true&archived=false&simple=true";
      return (await api.all<{ id: number; path_with_namespace: string }>(path)).map((one) => one.path_with_namespace);
    },

    login: once(async () => (await api.get<User>("/user")).username),
    // Draft notes would make one review, but publishing them drops any that GitLab cannot place, without a word.
    batches: false,

    async access(name) {
      const [user] = await api.get<User[]>(`/users?username=${encodeURIComponent(name)}`);
      if (!user) return "read";
      try {
        const { access_level } = await api.get<{ access_level: number }>(`${project}/members/all/${user.id}`);
        return access_level >= levels.maintainer ? "maintain" : access_level >= levels.developer ? "write" : "read";
      } catch (error) {
        return accessAfter(error);
      }
    },

    isProtected: async (branch) =>
      (await api.get<{ protected: boolean }>(`${project}/repository/branches/${encodeURIComponent(branch)}`)).protected,

    remote: async (number) => remoteOf({ url, repository, token }, headRef(number)),

    listOpen: async () =>
      (await api.all<MergeRequest>(`${project}/merge_requests?state=opened`)).map((data) => ({
        number: data.iid,
        head: data.sha,
        target: data.target_branch,
        updatedAt: Date.parse(data.updated_at),
        reviewers: data.reviewers?.map(({ username }) => username) ?? [],
      })),

    async pull(number) {
      const data = await api.get<MergeRequest>(request(number));
      return {
        number,
        url: data.web_url,
        title: data.title,
        description: data.description ?? "",
        author: data.author.username,
        state: data.state === "merged" || data.state === "closed" ? data.state : "open",
        draft: data.draft,
        head: data.sha,
        source: data.source_branch,
        target: data.target_branch,
        mergedFrom: data.state === "merged" ? data.diff_refs?.base_sha : undefined,
        fork: isFork(data),
        mergeable: mergeability(data),
      };
    },

    threads: async (pull) =>
      (await api.all<Discussion>(discussions(pull))).map(({ id, notes }) => ({
        handle: id,
        comments: notes
          .filter(({ system }) => !system)
          .map(({ id, body, author }) => ({
            id,
            url: `${pull.url}#note_${id}`,
            author: author.username,
            body,
            byBot: author.bot ?? /^(project|group)_\d+_bot/.test(author.username),
          })),
      })),

    async objectors(pull) {
      // Only GitLab's paid tiers let a request for changes block a merge.
      const reviewers = await api.get<{ user: User; state: string }[]>(
        `${request(pull.number)}/reviewers?per_page=100`,
      );
      const open = (await api.all<Discussion>(discussions(pull))).filter(({ notes }) =>
        notes.some(({ resolvable, resolved }) => resolvable && !resolved),
      );
      return [
        ...reviewers.flatMap(({ user, state }) => (state === "requested_changes" ? user.username : [])),
        ...open.map(({ notes }) => notes[0]?.author.username ?? ""),
      ];
    },

    async checks({ head, number }) {
      const jobs = (await jobsAt({ commit: head, number })) ?? [];
      return jobs.map(({ name, status }) => ({ name, succeeded: status === "success" }));
    },

    async statuses(at) {
      const ours = (await jobsAt(at))?.filter(({ name }) => isOurStatus(name));
      return ours && new Map(ours.map((job) => [job.name, statusOf(statesRead[job.status] ?? "error", job)]));
    },

    async postReview(pull, comments) {
      const { diff_refs } = await api.get<MergeRequest>(request(pull.number));
      if (diff_refs?.head_sha !== pull.head) throw new ForgeError("GitLab's diff is not that of the reviewed commit");
      for (const { anchor, body } of comments) {
        await api.write("POST", discussions(pull), {
          body: defused(body),
          position: { ...diff_refs, ...place(anchor) },
        });
      }
    },

    comment: (pull, body, thread) =>
      api.write("POST", thread ? `${discussions(pull)}/${thread.handle}/notes` : `${request(pull.number)}/notes`, {
        body: defused(body),
      }),

    edit: (pull, thread, { id }, body) =>
      api.write("PUT", `${discussions(pull)}/${thread.handle}/notes/${id}`, { body: defused(body) }),

    async setStatus(at, name, { state, description, url: target_url, advisory }) {
      const pipeline = await pipelineAt(at);
      if (!pipeline) throw new ForgeError("GitLab has no pipeline for this commit yet");
      const { id: pipeline_id, project_id, sha, ref } = pipeline;
      // Any other state would keep the team's pipeline running, or turn it red.
      const word = advisory && state !== "success" ? "skipped" : states[state];
      const body = { name, state: word, description, target_url, ref, pipeline_id };
      await api.write("POST", `/projects/${project_id}/statuses/${sha}`, body).catch((error) => {
        // GitLab's way of saying that it is running already.
        if (!(state === "pending" && refused(error, 400) && /cannot transition/i.test(error.message))) throw error;
      });
    },

    merge: (pull, method) =>
      api.write("PUT", `${request(pull.number)}/merge`, {
        sha: pull.head,
        squash: method === "squash",
        // Left out, the project's default would delete the branch.
        should_remove_source_branch: false,
      }),

    linkTo: (commit, span) => `${url}/${repository}/-/blob/${commit}/${filePart(span, "")}`,

    suggestionFence({ first, last }, replacement) {
      const above = last.newLine - first.newLine;
      return above <= 100 && defused(replacement) === replacement ? `suggestion:-${above}+0` : undefined;
    },
  };
}

const headRef = (number: number) => `refs/merge-requests/${number}/head`;

function mergeability({ has_conflicts, detailed_merge_status: status }: MergeRequest): PullRequest["mergeable"] {
  if (unsettled.includes(status)) return "unknown";
  if (has_conflicts || status === "conflict") return "conflict";
  return status === "mergeable" ? "yes" : "blocked";
}

function place({ path, oldPath, first, last }: Anchor) {
  const numbers = ({ kind, oldLine, newLine }: DiffLine) => ({
    ...(kind !== "+" && { old_line: oldLine }),
    ...(kind !== "-" && { new_line: newLine }),
  });
  const end = (line: DiffLine) => ({
    line_code: `${createHash("sha1").update(path).digest("hex")}_${line.oldLine}_${line.newLine}`,
    type: line.kind === "+" ? "new" : "old",
    ...numbers(line),
  });
  return {
    position_type: "text",
    old_path: oldPath,
    new_path: path,
    ...numbers(last),
    ...(first !== last && { line_range: { start: end(first), end: end(last) } }),
  };
}

function isAuthentic(secret: string, headers: Headers, body: Buffer): boolean {
  if (sameSecret(headers.get("x-gitlab-token"), secret)) return true;
  const signatures = headers.get("webhook-signature");
  if (!signatures || !secret.startsWith("whsec_")) return false;
  const signed = createHmac("sha256", Buffer.from(secret.slice("whsec_".length), "base64"))
    .update(`${headers.get("webhook-id")}.${headers.get("webhook-timestamp")}.`)
    .update(body)
    .digest("base64");
  return signatures.split(" ").some((signature) => sameSecret(signature, `v1,${signed}`));
}

const payloadSchema = z.object({
  project: z.object({ path_with_namespace: z.string() }),
  object_kind: z.unknown().optional(),
  object_attributes: part({ iid: requestNumber.optional(), sha: z.string().optional() }),
  merge_request: part({ iid: requestNumber }),
});

function hintIn(payload: unknown): Hint | undefined {
  const { data } = payloadSchema.safeParse(payload);
  if (!data) return undefined;
  const { project, object_kind: kind, object_attributes: own, merge_request } = data;
  return {
    repository: project.path_with_namespace,
    number: kind === "merge_request" ? own?.iid : merge_request?.iid,
    // A new pipeline lacks our status.
    commit: kind === "pipeline" ? own?.sha : undefined,
  };
}
