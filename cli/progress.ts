import wrapAnsi from "wrap-ansi";
import type { DownloadProgress } from "../agent/model/index.js";
import { tokensRead } from "../agent/model/types.js";
import { duration, inDetail, inert, oneLine, phaseTexts, readingText } from "../agent/report/index.js";
import type { ReviewEvent } from "../agent/review/types.js";
import { columnsOf, downloadLine, showDownload } from "./download-bar.js";

const mostShown = 8;

export const withTimeSince = (started: number, status: string): string =>
  `${status}, ${duration((performance.now() - started) / 1000)}`;

/**
 * In a terminal, what has been found so far and a line of status, which are redrawn and in the end erased: only the
 * report can number its findings. In a log, a line for each unit. `trace` also tells of every call.
 */
export function showProgress(out: NodeJS.WriteStream, { trace }: { trace?: boolean } = {}) {
  const found: string[] = [];

  let status = "";
  let drawnRows = 0;
  let started = performance.now();
  /** When the reading should end, by the pace so far. */
  let due: number | undefined;
  let tokensLeft = 0;

  const erasing = () => (drawnRows ? `\r${"\x1b[A".repeat(drawnRows - 1)}\x1b[J` : "");
  const write = (text: string, rows = 0) => {
    out.write(erasing() + text);
    drawnRows = rows;
  };
  const say = (text: string) => write(`${inert(text)}\n`);
  const logFound = () => {
    for (const row of found.splice(0)) say(row);
  };
  const line = () => {
    const left = due && (due - performance.now()) / 1000;
    return left && left > 0 ? `${status}, about ${duration(left)} left` : withTimeSince(started, status);
  };
  const draw = () => {
    if (!status) return;
    // A row that wraps, or scrolls off the top, could not be erased. The spare columns are for the echo of a Ctrl-C.
    const shown = found.slice(0, Math.max(0, Math.min(mostShown, (out.rows || 24) - 3)));
    const more = found.length > shown.length ? [`and ${found.length - shown.length} more`] : [];
    const fit = (row: string) => wrapAnsi(row, columnsOf(out) - 3, { hard: true }).split("\n")[0];
    const rows = [...shown, ...more, line()].map(fit);
    write(rows.join("\n"), rows.length);
  };
  const timer = out.isTTY ? setInterval(draw, 250).unref() : undefined;

  function onEvent(event: ReviewEvent): void {
    if (event.type === "phase") {
      status = phaseTexts[event.phase];
      started = performance.now();
      due = undefined;
      // What programs have proved should not wait for a model that takes minutes.
      if (!out.isTTY && event.phase === "check-model") logFound();
    } else if (event.type === "finding" && event.confirmed && inDetail(event.finding)) {
      const { severity, path, fromLine, title } = event.finding;
      found.push(oneLine(`Found: ${severity} ${path}:${fromLine} ${title}`));
    } else if (event.type === "progress" && event.paths[0]) {
      const { done, total } = event;
      status = oneLine(readingText(event));
      tokensLeft = done ? 0 : total;
      if (done) due = started + ((performance.now() - started) * total) / done;
      if (out.isTTY) return;
      logFound();
      say(due ? line() : status);
    } else if (event.type === "model-call") {
      // Until a unit has ended, the first reply sets the pace: following up takes about as long again.
      const { cachedTokens, outputTokens } = event.usage;
      const read = tokensRead(event.usage);
      if (tokensLeft && !due) due = started + 2 * event.milliseconds * Math.max(1, tokensLeft / Math.max(1, read));
      if (trace) say(`model: read ${read}, reused ${cachedTokens}, wrote ${outputTokens}: ${oneLine(event.reply)}`);
    } else if (event.type === "tool-call" && trace) {
      const result = event.by === "model" ? `\n${event.result.replace(/^/gm, "    ")}` : "";
      say(`tool (${event.by}): ${event.name} ${JSON.stringify(event.args)}${result}`);
    }
  }

  function onDownload(progress: DownloadProgress): void {
    status = progress.doneBytes < progress.totalBytes ? downloadLine(progress) : phaseTexts["check-model"];
  }

  return {
    onEvent,
    onDownload: out.isTTY ? onDownload : showDownload(out),
    say,
    close() {
      clearInterval(timer);
      if (drawnRows) write("");
    },
  };
}
