import { html } from "hono/html";
import type { Score } from "../score/index.js";
import { scoreName } from "./scores.js";

const colours = ["#1f6fd0", "#d9730d", "#1a8f55", "#a144c9", "#c4342d", "#0e8f9e", "#8a6d1f", "#66707a"];
const x = (recall: number) => (50 + recall * 390).toFixed(1);
const y = (precision: number) => (330 - precision * 315).toFixed(1);

/** Precision against recall, with each run's intervals as a cross. */
export function plot(scores: Score[]) {
  const points = scores.flatMap((score, index) => {
    const { precision, recall } = score.figures;
    return precision && recall
      ? [{ name: scoreName(score), precision, recall, colour: colours[index % colours.length] }]
      : [];
  });
  if (!points.length) return "";
  const grid = [0, 0.2, 0.4, 0.6, 0.8, 1].map(
    (tick) => html`<path class="grid" d="M${x(tick)} ${y(0)}V${y(1)}M${x(0)} ${y(tick)}H${x(1)}"/>
      <text x="${x(tick)}" y="347" text-anchor="middle">${tick * 100}</text>
      <text x="42" y="${y(tick)}" dy="4" text-anchor="end">${tick * 100}</text>`,
  );
  const levels = [0.2, 0.4, 0.6, 0.8].map((f1) => {
    const least = f1 / (2 - f1);
    const recalls = Array.from({ length: 41 }, (_, step) => least + (1 - least) * (step / 40) ** 2);
    const line = recalls.map((recall) => `${x(recall)},${y((f1 * recall) / (2 * recall - f1))}`).join(" ");
    return html`<polyline class="level" points="${line}"/><text x="444" y="${y(least)}" dy="4">F1 ${f1 * 100}</text>`;
  });
  const marks = points.map(
    ({ name, precision: p, recall: r, colour }) => html`<g stroke="${colour}" fill="${colour}"><title>${name}</title>
      <path d="M${x(r.low)} ${y(p.value)}H${x(r.high)}M${x(r.value)} ${y(p.low)}V${y(p.high)}" stroke-width="1.5"/>
      <circle cx="${x(r.value)}" cy="${y(p.value)}" r="5"/></g>`,
  );
  return html`<figure class="plot">
    <svg viewBox="0 0 485 372" role="img" aria-label="Precision against recall">${grid}${levels}${marks}
      <text x="245" y="367" text-anchor="middle">Recall, %</text>
      <text transform="translate(12 172) rotate(-90)" text-anchor="middle">Precision, %</text></svg>
    <figcaption><ul>${points.map(({ name, colour }) => html`<li><span style="color:${colour}">●</span> ${name}</li>`)}</ul>
      <small>Bars are 95% intervals.</small></figcaption>
  </figure>`;
}
