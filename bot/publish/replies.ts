import { codeSpan, paragraphs } from "../../agent/report/index.js";
import type { Facts } from "../facts.js";
import { shortHash, withMarker, withoutMarker } from "../marker.js";
import { answersOn, commentsOn, type Edit } from "../page.js";

/** The replies that the page lacks. */
export function replyPosts({ page, replies }: Facts) {
  const answered = answersOn(page);
  return commentsOn(page).flatMap(({ thread, comment: { url, author } }) => {
    const reply = replies[url];
    if (!reply || answered.has(url)) return [];
    // Not every forge shows a reply beside the comment that it answers.
    const text = paragraphs(`<sub>[In reply to](${url}) ${codeSpan(author)}</sub>`, reply.text);
    return { thread, body: withMarker({ kind: "reply", to: url, acted: reply.acted }, text) };
  });
}

const longestWithAnswers = 30_000;

/** Where a forge puts our answer elsewhere on the page, the thread's own comment repeats it. */
export function answerCopies({ page }: Facts): Edit[] {
  return page.own("finding").flatMap(({ thread, comment, marker }) => {
    const { answers = [] } = marker;
    const missing = page
      .own("reply")
      .filter(
        (reply) => reply.thread === thread && reply.comment.apart && !answers.includes(shortHash(reply.comment.url)),
      )
      .map((reply) => reply.comment);
    if (!missing.length) return [];
    const text = missing.reduce(
      (soFar, { body, url }) =>
        paragraphs(soFar, "---", soFar.length < longestWithAnswers ? withoutMarker(body) : `[Another answer](${url})`),
      withoutMarker(comment.body),
    );
    const copied = [...answers, ...missing.map(({ url }) => shortHash(url))];
    return { thread, comment, body: withMarker({ ...marker, answers: copied }, text) };
  });
}
