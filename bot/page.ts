import { type Review, withWaived } from "../agent/review/index.js";
import type { Finding } from "../policies/index.js";
import type { Comment, Forge, PullRequest, Thread } from "./forges/index.js";
import { type Mark, type Marker, pairMarks, readMarker } from "./marker.js";

interface OwnComment<Kind extends Marker["kind"]> {
  thread: Thread;
  comment: Comment;
  marker: Extract<Marker, { kind: Kind }>;
}

/** A new body for one of our comments. */
export interface Edit {
  thread: Thread;
  comment: Comment;
  body: string;
}

/** A request's comments at one moment, and which of them are ours. */
export interface Page {
  login: string;
  threads: Thread[];
  own<Kind extends Marker["kind"]>(kind: Kind): OwnComment<Kind>[];
  /** The oldest, if there are several. */
  summary?: OwnComment<"summary">;
}

export async function readPage(forge: Forge, pull: PullRequest): Promise<Page> {
  const [login, threads] = await Promise.all([forge.login(), forge.threads(pull)]);
  return pageOf(login, threads);
}

export function pageOf(login: string, threads: Thread[]): Page {
  const ours = threads.flatMap((thread) =>
    thread.comments
      .filter(({ author }) => author === login)
      .map((comment) => ({ thread, comment, marker: readMarker(comment.body) })),
  );
  const own = <Kind extends Marker["kind"]>(kind: Kind) =>
    ours.filter(({ marker }) => marker?.kind === kind) as OwnComment<Kind>[];
  return { login, threads, own, summary: own("summary")[0] };
}

/** Oldest first. */
export const commentsOn = ({ threads }: Page): { thread: Thread; comment: Comment }[] =>
  threads
    .flatMap((thread) => thread.comments.map((comment) => ({ thread, comment })))
    .sort((a, b) => a.comment.id - b.comment.id);

/** The markers of our replies, by the URL of the comment that each answers. */
export const answersOn = (page: Page) => new Map(page.own("reply").map(({ marker }) => [marker.to, marker]));

export const marksIn = (page: Page, belongs: (thread: Thread) => boolean = () => true): Mark[] =>
  page.own("finding").flatMap(({ thread, marker }) => (belongs(thread) ? marker.marks : []));

/** The mark of each of the review's findings that has a comment. */
export const pairOnPage = (review: Review, page: Page): Map<Finding, Mark> =>
  pairMarks(withWaived(review), marksIn(page), review);
