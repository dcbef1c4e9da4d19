import { html } from "hono/html";
import { withCodeSpans } from "../../agent/report/index.js";
import { type Change, splitLines } from "../../mcp-servers/repo/index.js";
import { holdsLine, type Span } from "../../policies/index.js";
import { plural } from "../../util/index.js";
import { openPull, type PullCase } from "../aacr/clones.js";
import { placeText } from "../judge/code.js";
import { type Score, type ScoredComment, type Scores, samePlace } from "../score/index.js";
import { type Markup, summaryPage } from "./page.js";
import { plot } from "./plot.js";
import { scoreName, scoresSummary } from "./scores.js";

export async function scoresPage(all: Scores): Promise<string> {
  const pulls = new Map(all.scores.flatMap((score) => score.pulls).map(({ pull }) => [pull.id, pull]));
  const sections: Markup[] = [];
  for (const pull of pulls.values()) {
    // A run is still worth showing on a machine without its clones.
    await using change = await openPull(pull).catch(() => undefined);
    sections.push(await pullSection(pull, all.scores, change));
  }
  return summaryPage(scoresSummary(all), all.suite === "history" ? "" : plot(all.scores), [
    html`<h2>Comments</h2>`,
    sections,
  ]);
}

async function pullSection(pull: PullCase, scores: Score[], change?: Change): Promise<Markup> {
  const written = scores.flatMap((score) =>
    (score.pulls.find((scored) => scored.pull.id === pull.id)?.comments ?? []).map((comment) => ({ score, comment })),
  );
  // A bug is caught by a comment that names it, wherever that stands.
  const credits = ({ match, judgement }: ScoredComment) => (pull.repo ? judgement?.references : [match]) ?? [];
  const missed = pull.comments.filter((_, index) => !written.some(({ comment }) => credits(comment).includes(index)));
  const cards: Markup[] = [];
  for (const { score, comment } of written) {
    cards.push(
      card(commentMarkup(scoreName(score), comment), referenceBeside(pull, comment), await excerpt(change, comment.at)),
    );
  }
  for (const reference of missed) {
    const nothing = html`<small>No comment is matched to this reference.</small>`;
    cards.push(card(nothing, commentMarkup("Reference", reference), await excerpt(change, reference.at)));
  }
  const found = `${pull.comments.length - missed.length} of ${pull.comments.length} references matched`;
  return html`<details><summary><b>${pull.repository} #${pull.number}</b> ${change?.title}
<small>${pull.language} · ${plural(written.length, "comment")}${scores.some(({ judged }) => judged) ? ` · ${found}` : ""}</small></summary>${cards}</details>`;
}

const card = (left: Markup, right: Markup, code: Markup) =>
  html`<div class="pair"><div>${left}</div><div>${right}</div>${code}</div>`;

function referenceBeside({ comments }: PullCase, comment: ScoredComment): Markup {
  const match = comments[comment.match ?? -1];
  const alike = comments[comment.judgement?.references[0] ?? -1];
  const near = comments.find(({ at }) => samePlace(at, comment.at));
  if (match) return commentMarkup("Reference", match);
  if (alike) return commentMarkup("Reference with the same point, placed elsewhere or already matched", alike);
  return near
    ? commentMarkup("Reference at the same place, not matched", near)
    : html`<small>No reference here.</small>`;
}

function commentMarkup(author: string, { at, text, category, judgement, match }: ScoredComment): Markup {
  return html`<b>${author}</b> ${judgement && html`<span class="tag ${judgement.rating}">${judgement.rating}</span>`}
${match === undefined ? "" : html`<span class="tag match">match</span>`} <small>${category}</small>
<div class="place">${placeText(at)}</div><p>${withCodeSpans(text, (name) => html`<code>${name}</code>`)}</p>
${judgement && html`<p><small>Judge: ${judgement.reason}</small></p>`}`;
}

async function excerpt(change?: Change, at?: Span): Promise<Markup> {
  const text = at && (await change?.[at.side ?? "head"].read(at.path).catch(() => undefined));
  if (!at || !text) return "";
  const first = Math.max(1, at.fromLine - 3);
  const lines = splitLines(text)
    .slice(first - 1, Math.min(at.toLine + 3, first + 29))
    .map((line, index) => {
      const number = first + index;
      const kind = holdsLine(at, number) ? "marked" : "";
      return html`<span class="${kind}"><small>${String(number).padStart(4)}</small>  ${line.slice(0, 300)}</span>`;
    });
  return lines.length ? html`<pre>${lines}</pre>` : "";
}
