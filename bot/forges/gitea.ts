import { once, sameSecret } from "../../util/index.js";
import { readMarker } from "../marker.js";
import { accessAfter, ForgeError, filePart, refused, remoteOf, restClient, type StatusText } from "./http.js";
import {
  askingForChanges,
  commentOf,
  type GitHubPull,
  hexSignature,
  hintInGitHubPayload,
  listedOf,
  pullOf,
  pullRef,
  statusReaders,
  unarchived,
} from "./like-github.js";
import {
  type Forge,
  type ForgeAddress,
  type ForgeKind,
  lineOf,
  type PullRequest,
  type Status,
  type Thread,
} from "./types.js";

/** Also serves Forgejo, which has the same API. */
export const gitea: ForgeKind = {
  open,
  isAuthentic: (secret, headers, body) =>
    sameSecret(headers.get("x-gitea-signature") ?? headers.get("x-forgejo-signature"), hexSignature(secret, body)),
  hintIn: hintInGitHubPayload,
  link: { infix: "pulls", token: "GITEA_TOKEN", sites: ["GITEA_URL"] },
};

interface User {
  id: number;
  login: string;
}

interface Pull extends GitHubPull {
  id: number;
  state: "open" | "closed";
  merged: boolean;
  draft?: boolean;
  mergeable: boolean;
  merge_base: string;
  head: { sha: string; ref: string; repo_id: number };
  base: { ref: string; repo_id: number };
}

interface Review {
  id: number;
  user: User | null;
  state: string;
  dismissed: boolean;
  comments_count: number;
}

interface Note {
  id: number;
  html_url: string;
  body: string;
  user: User;
}

interface CodeNote extends Note {
  pull_request_review_id: number;
  path: string;
  position: number;
  original_position: number;
  resolver: User | null;
}

interface CommitStatus extends StatusText {
  id: number;
  context: string;
  status: Status["state"];
}

function open({ url, repository, token }: ForgeAddress): Forge {
  const api = restClient(`${url}/api/v1`, token);
  const repo = `/repos/${repository}`;
  const reviewsOf = ({ number }: PullRequest) => `${repo}/pulls/${number}/reviews`;
  const login = once(async () => (await api.get<User>("/user")).login);
  const notesOf = (pull: PullRequest, { id }: Review) => api.get<CodeNote[]>(`${reviewsOf(pull)}/${id}/comments`);

  async function published(pull: PullRequest) {
    const reviews = (await api.all<Review>(reviewsOf(pull))).filter(({ state }) => state !== "PENDING");
    const notes: CodeNote[] = [];
    for (const review of reviews) if (review.comments_count) notes.push(...(await notesOf(pull, review)));
    return { reviews: reviews.sort(byId), notes: notes.sort(byId) };
  }

  /** Gitea stores a review's comments one by one, and those left by a failed attempt would join the next review. */
  async function submit(pull: PullRequest, comments: object[]) {
    const self = await login();
    for (const review of await api.all<Review>(reviewsOf(pull))) {
      if (review.state !== "PENDING" || review.user?.login !== self) continue;
      if (!(await notesOf(pull, review)).every(({ body }) => readMarker(body))) {
        throw new ForgeError(`${self} has an unfinished review here, which a post would publish`);
      }
      await api.write("DELETE", `${reviewsOf(pull)}/${review.id}`);
    }
    await api.write("POST", reviewsOf(pull), { event: "COMMENT", commit_id: pull.head, comments });
  }

  async function reply(pull: PullRequest, { comments: [first] }: Thread, place: string, body: string) {
    await api.write("POST", `${repo}/pulls/${pull.number}/comments/${first?.id}/replies`, { body }).catch((error) => {
      // Before Gitea 1.27, the nearest thing to a reply is a new review with a comment on the same line.
      if (!refused(error, 404, 405)) throw error;
      return submit(pull, [{ ...JSON.parse(place), body }]);
    });
  }

  const statusesOf = async (commit: string) =>
    (await api.all<CommitStatus>(`${repo}/statuses/${commit}`))
      .sort(byId)
      .map((one) => ({ ...one, state: one.status }));

  return {
    login,
    batches: true,
    requiresByName: true,

    ping: () => api.get("/user"),

    repositories: async () =>
      unarchived(await api.all<{ id: number; full_name: string; archived: boolean }>("/user/repos")),

    async access(user) {
      if (repository.toLowerCase().startsWith(`${user.toLowerCase()}/`)) return "maintain";
      try {
        const path = `${repo}/collaborators/${encodeURIComponent(user)}/permission`;
        const { permission } = await api.get<{ permission: string }>(path);
        return ["admin", "owner"].includes(permission) ? "maintain" : permission === "write" ? "write" : "read";
      } catch (error) {
        // Only an administrator of the repository may ask about others.
        return accessAfter(error);
      }
    },

    isProtected: async (branch) =>
      (await api.get<{ protected: boolean }>(`${repo}/branches/${encodeURIComponent(branch)}`)).protected,

    remote: async (number) => remoteOf({ url, repository, token }, pullRef(number)),

    listOpen: async () => (await api.all<Pull>(`${repo}/pulls?state=open`)).map(listedOf),

    async pull(number) {
      const data = await api.get<Pull>(`${repo}/pulls/${number}`);
      return {
        ...pullOf(data),
        draft: data.draft ?? /^(WIP:|\[WIP\])/i.test(data.title),
        mergedFrom: data.merged ? data.merge_base : undefined,
        fork: data.head.repo_id !== data.base.repo_id,
        mergeable: data.mergeable ? "yes" : "conflict",
      };
    },

    async threads(pull) {
      const general = await api.all<Note>(`${repo}/issues/${pull.number}/comments`);
      const inline = conversations((await published(pull)).notes);
      return [
        ...general.map((note) => ({ comments: [toComment(note)] })),
        ...inline.map(({ handle, notes }) => ({
          handle,
          comments: notes.map((note) => ({
            ...toComment(note),
            apart: note.pull_request_review_id !== notes[0]?.pull_request_review_id,
          })),
        })),
      ];
    },

    async objectors(pull) {
      const { reviews, notes } = await published(pull);
      const self = await login();
      // The page has one Resolve button for each line of each review. It marks the first comment there.
      const firsts = new Map(notes.toReversed().map((note) => [note.pull_request_review_id + placeOf(note), note]));
      const isAnswer = ({ user, body }: CodeNote) => user.login === self && readMarker(body)?.kind === "reply";
      const verdicts = reviews
        .filter(({ state }) => state === "APPROVED" || state === "REQUEST_CHANGES")
        .map(({ user, state, dismissed }) => ({ user: user?.login ?? "", blocks: state !== "APPROVED" && !dismissed }));
      return [
        ...askingForChanges(verdicts),
        ...[...firsts.values()].filter((note) => !note.resolver && !isAnswer(note)).map(({ user }) => user.login),
      ];
    },

    ...statusReaders(statusesOf),

    postReview: (pull, comments) =>
      submit(
        pull,
        comments.map(({ anchor, body }) => ({
          path: anchor.path,
          [anchor.side === "head" ? "new_position" : "old_position"]: lineOf(anchor, anchor.last),
          body,
        })),
      ),

    comment: (pull, body, thread) =>
      thread?.handle
        ? reply(pull, thread, thread.handle, body)
        : api.write("POST", `${repo}/issues/${pull.number}/comments`, { body }),

    edit: (_pull, _thread, { id }, body) => api.write("PATCH", `${repo}/issues/comments/${id}`, { body }),

    setStatus: ({ commit }, context, { state, description, url: target_url }) =>
      api.write("POST", `${repo}/statuses/${commit}`, { context, state, description, target_url }),

    merge: (pull, method) =>
      api.write("POST", `${repo}/pulls/${pull.number}/merge`, {
        Do: method,
        head_commit_id: pull.head,
        delete_branch_after_merge: false,
      }),

    linkTo: (commit, span) => `${url}/${repository}/src/commit/${commit}/${filePart(span)}`,
    suggestionFence: () => undefined,
  };
}

const byId = (a: { id: number }, b: { id: number }) => a.id - b.id;

const placeOf = ({ path, position, original_position }: CodeNote) =>
  JSON.stringify(original_position ? { path, old_position: original_position } : { path, new_position: position });

/**
 * Gitea has no threads, only comments on one line. A reply from its page joins the review that it answers; one from
 * the API makes a review of its own. Each of our findings starts a thread.
 */
function conversations(notes: CodeNote[]) {
  const threads: { handle: string; notes: CodeNote[] }[] = [];
  for (const note of notes) {
    const handle = placeOf(note);
    const marker = readMarker(note.body);
    const onLine = marker?.kind === "finding" ? [] : threads.filter((thread) => thread.handle === handle);
    const answers = (other: CodeNote) =>
      marker?.kind === "reply"
        ? other.html_url === marker.to
        : other.pull_request_review_id === note.pull_request_review_id;
    const thread = onLine.findLast(({ notes }) => notes.some(answers)) ?? onLine.at(-1);
    if (thread) thread.notes.push(note);
    else threads.push({ handle, notes: [note] });
  }
  return threads;
}

/** The users that Gitea itself plays, such as Actions, have ids below zero. */
const toComment = (note: Note) => commentOf(note, note.user.id < 0);
