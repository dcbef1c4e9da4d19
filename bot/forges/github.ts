import type { Octokit } from "@octokit/rest";
import { once, sameSecret, shortCommit } from "../../util/index.js";
import { accessAfter, boundedFetch, ForgeError, filePart, forgeError, remoteOf } from "./http.js";
import {
  askingForChanges,
  commentOf,
  hexSignature,
  hintInGitHubPayload,
  listedOf,
  pullOf,
  pullRef,
  statusReaders,
  unarchived,
} from "./like-github.js";
import { type Forge, type ForgeAddress, type ForgeKind, lineOf, type PullRequest, type Thread } from "./types.js";

export const github: ForgeKind = {
  open,
  isAuthentic: (secret, headers, body) =>
    sameSecret(headers.get("x-hub-signature-256"), `sha256=${hexSignature(secret, body)}`),
  hintIn: hintInGitHubPayload,
  hasApps: true,
  link: { infix: "pull", token: "GITHUB_TOKEN", sites: ["GITHUB_SERVER_URL"], publicSite: "https://github.com" },
};

/** Only GraphQL knows whether a thread is resolved. */
const threadsQuery = `query($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { isResolved comments(first: 1) { nodes { viewerDidAuthor author { login } } } }
    }
  } }
}`;

interface ReviewThreads {
  pageInfo: { hasNextPage: boolean; endCursor: string };
  nodes: { isResolved: boolean; comments: { nodes: { viewerDidAuthor: boolean; author?: { login: string } }[] } }[];
}

function open({ url, repository, token, app }: ForgeAddress): Forge {
  const [owner = "", repo = ""] = repository.split("/");
  const here = { owner, repo };
  const on = ({ number }: PullRequest) => ({ ...here, pull_number: number });
  const paged = { per_page: 100 };

  const client = once(async () => {
    if (!app) return connect(url, { auth: token });
    const { createAppAuth } = await import("@octokit/auth-app");
    const auth = { appId: app.id, privateKey: app.privateKey };
    const { apps } = await connect(url, { authStrategy: createAppAuth, auth });
    const ofOwner = () =>
      apps.getOrgInstallation({ org: owner }).catch(() => apps.getUserInstallation({ username: owner }));
    const { data } = await (repo === "*" ? ofOwner() : apps.getRepoInstallation(here));
    return connect(url, { authStrategy: createAppAuth, auth: { ...auth, installationId: data.id } });
  });

  async function graphql<T>(query: string, variables?: Record<string, unknown>): Promise<T> {
    try {
      return await (await client()).graphql<T>(query, variables);
    } catch (error) {
      const { errors, headers } = error as { errors?: { type?: string; message: string }[]; headers?: object };
      if (!errors) throw error;
      const status = errors.some(({ type }) => type === "RATE_LIMITED") ? 429 : 400;
      throw forgeError("a GraphQL query", status, headersOf(headers), errors[0]?.message ?? "");
    }
  }

  // `GET /user` refuses the tokens of Apps and of Actions.
  const viewer = async () => (await graphql<{ viewer: { login: string } }>("{ viewer { login } }")).viewer.login;
  const login = once(viewer);

  const { checks, statuses } = statusReaders(async (ref) => {
    const api = await client();
    return (await api.paginate(api.repos.listCommitStatusesForRef, { ...here, ...paged, ref })).toReversed();
  });

  return {
    login,
    batches: true,
    requiresByName: true,

    ping: async () => void (await viewer()),

    async repositories() {
      const api = await client();
      const all = await (app
        ? api.paginate(api.apps.listReposAccessibleToInstallation, paged)
        : api.paginate(api.repos.listForAuthenticatedUser, paged));
      return unarchived(all);
    },

    async access(username) {
      try {
        const { data } = await (await client()).repos.getCollaboratorPermissionLevel({ ...here, username });
        if (data.permission === "admin" || data.role_name === "maintain") return "maintain";
        return data.permission === "write" ? "write" : "read";
      } catch (error) {
        return accessAfter(error);
      }
    },

    isProtected: async (branch) => (await (await client()).repos.getBranch({ ...here, branch })).data.protected,

    async remote(number) {
      const secret = app ? ((await (await client()).auth({ type: "installation" })) as { token: string }).token : token;
      return remoteOf({ url, repository, token: secret }, pullRef(number), "x-access-token");
    },

    async listOpen() {
      const api = await client();
      return (await api.paginate(api.pulls.list, { ...here, ...paged, state: "open" })).map(listedOf);
    },

    async pull(number) {
      const { data } = await (await client()).pulls.get({ ...here, pull_number: number });
      const held = ["blocked", "behind"].includes(data.mergeable_state);
      return {
        ...pullOf(data),
        draft: data.draft ?? false,
        mergedFrom: data.merged ? data.base.sha : undefined,
        fork: data.head.repo?.id !== data.base.repo.id,
        mergeable: data.mergeable === null ? "unknown" : !data.mergeable ? "conflict" : held ? "blocked" : "yes",
      };
    },

    async threads(pull) {
      const api = await client();
      const general = await api.paginate(api.issues.listComments, { ...here, ...paged, issue_number: pull.number });
      const inline = new Map<number, Thread>();
      for (const comment of await api.paginate(api.pulls.listReviewComments, { ...on(pull), ...paged })) {
        const root = comment.in_reply_to_id ?? comment.id;
        const earlier = inline.get(root)?.comments ?? [];
        inline.set(root, { handle: String(root), comments: [...earlier, toComment(comment)] });
      }
      return [...general.map((comment) => ({ comments: [toComment(comment)] })), ...inline.values()];
    },

    async objectors(pull) {
      const api = await client();
      const verdicts = (await api.paginate(api.pulls.listReviews, { ...on(pull), ...paged }))
        .filter(({ state }) => state !== "COMMENTED" && state !== "PENDING")
        .map(({ user, state }) => ({ user: user?.login ?? "", blocks: state === "CHANGES_REQUESTED" }));
      const people = askingForChanges(verdicts);
      for (let after: string | undefined; ; ) {
        type Answer = { repository: { pullRequest: { reviewThreads: ReviewThreads } } };
        const answer: Answer = await graphql(threadsQuery, { ...here, number: pull.number, after });
        const { nodes, pageInfo } = answer.repository.pullRequest.reviewThreads;
        for (const { comments } of nodes.filter(({ isResolved }) => !isResolved)) {
          const [first] = comments.nodes;
          people.push(first?.viewerDidAuthor ? await login() : (first?.author?.login ?? ""));
        }
        if (!pageInfo.hasNextPage) return people;
        after = pageInfo.endCursor;
      }
    },

    async checks(pull) {
      const api = await client();
      const runs = await api.paginate(api.checks.listForRef, { ...here, ...paged, ref: pull.head });
      return [
        ...runs.map(({ name, conclusion }) => ({ name, succeeded: conclusion === "success" })),
        ...(await checks(pull)),
      ];
    },

    statuses,

    async postReview(pull, inline) {
      const comments = inline.map(({ anchor, body }) => {
        const side = anchor.side === "head" ? "RIGHT" : "LEFT";
        const [from, line] = [lineOf(anchor, anchor.first), lineOf(anchor, anchor.last)];
        return { path: anchor.path, body, side, line, ...(from < line && { start_line: from, start_side: side }) };
      });
      const body = `Proofmark reviewed ${shortCommit(pull.head)}.`;
      await (await client()).pulls.createReview({
        ...on(pull),
        commit_id: pull.head,
        event: "COMMENT",
        body,
        comments,
      });
    },

    async comment(pull, body, thread) {
      const { pulls, issues } = await client();
      if (!thread?.handle) await issues.createComment({ ...here, issue_number: pull.number, body });
      else await pulls.createReplyForReviewComment({ ...on(pull), comment_id: Number(thread.handle), body });
    },

    async edit(_pull, thread, { id }, body) {
      const { pulls, issues } = await client();
      await (thread.handle ? pulls.updateReviewComment : issues.updateComment)({ ...here, comment_id: id, body });
    },

    async setStatus({ commit: sha }, context, { state, description, url: target_url }) {
      const { repos } = await client();
      await repos.createCommitStatus({ ...here, sha, context, state, description, target_url });
    },

    async merge(pull, method) {
      const { repos, pulls } = await client();
      if ((await repos.get(here)).data.delete_branch_on_merge) {
        throw new ForgeError("the repository is set to delete source branches after a merge", 403);
      }
      await pulls.merge({ ...on(pull), sha: pull.head, merge_method: method });
    },

    linkTo: (commit, span) => `${url}/${repository}/blob/${commit}/${filePart(span)}`,
    suggestionFence: () => "suggestion",
  };
}

async function connect(url: string, options: ConstructorParameters<typeof Octokit>[0]): Promise<Octokit> {
  const { Octokit } = await import("@octokit/rest");
  const { host } = new URL(url);
  const baseUrl = /^github\.com$|\.ghe\.com$/.test(host) ? `https://api.${host}` : `${url}/api/v3`;
  const quiet = { debug() {}, info() {}, warn() {}, error() {} };
  const octokit = new Octokit({ ...options, baseUrl, log: quiet, request: { fetch: boundedFetch } });
  octokit.hook.after("request", ({ status }, { method, url: path }) => {
    if (status >= 300) throw forgeError(`${method} ${path}`, status, new Headers(), "has it moved?");
  });
  // Octokit's own errors carry the whole request, which has no place in a log.
  octokit.hook.error("request", (error, { method, url: path }) => {
    if (error instanceof ForgeError) throw error;
    const { response } = error as { response?: { status: number; headers: object } };
    if (!response) throw new ForgeError(`cannot reach ${baseUrl}: ${error.message}`);
    throw forgeError(`${method} ${path}`, response.status, headersOf(response.headers), error.message);
  });
  return octokit;
}

const headersOf = (headers?: object) => new Headers(headers as Record<string, string> | undefined);

const toComment = (comment: Parameters<typeof commentOf>[0] & { user: { type: string } | null }) =>
  commentOf(comment, comment.user?.type === "Bot");
