import { type Connection, MessageType } from "vscode-languageserver";
import { noChange, nothingReviewed, percentDone, type Report } from "../../agent/report/index.js";
import { reviewedNothing } from "../../agent/report/wording.js";
import { messageOf, plural } from "../../util/index.js";
import { troubleIn } from "./diagnostics.js";
import type { Watching } from "./reviews.js";
import { tell } from "./watched.js";

/** Work that needs the model. It may take minutes, so it runs behind its request, one piece at a time. */
export class ModelWork {
  #running?: { controller: AbortController; ended: Promise<void> };

  constructor(private readonly connection: Connection) {}

  start(title: string, work: (watching: Watching) => Promise<void>): void {
    if (this.#running) {
      tell(this.connection, "the model is still at work; ask again when it has finished");
      return;
    }
    const controller = new AbortController();
    const ended = this.#run(title, controller, work)
      .catch((error) => tell(this.connection, messageOf(error), MessageType.Error))
      .finally(() => {
        this.#running = undefined;
      });
    this.#running = { controller, ended };
  }

  async stop(): Promise<void> {
    this.#running?.controller.abort();
    await this.#running?.ended;
  }

  async #run(title: string, controller: AbortController, work: (watching: Watching) => Promise<void>) {
    const progress = await this.connection.window.createWorkDoneProgress();
    progress.token.onCancellationRequested(() => controller.abort());
    progress.begin(title, 0, undefined, true);
    const report = (done: number, total: number, words: string) => progress.report(percentDone(done, total), words);
    await work({
      signal: controller.signal,
      onDownload: ({ doneBytes, totalBytes }) => report(doneBytes, totalBytes, "Downloading the model"),
      onEvent: (event) => event.type === "progress" && report(event.done, event.total, event.paths[0] ?? ""),
    }).finally(() => progress.done());
  }
}

/** One line on a finished review. Only one that left nothing out is told as plain news. */
export function outcomeOf(review: Report): [text: string, type: MessageType] {
  const { status, findings, late = [], unconfirmed, coverage } = review;
  if (reviewedNothing(review)) return [`${nothingReviewed}: ${noChange()}`, MessageType.Info];
  const found = `${plural(findings.length + late.length, "finding")} in ${plural(coverage.files.length, "changed file")}`;
  const trouble = troubleIn(review);
  if (!trouble) return [found, MessageType.Info];
  const claims =
    status === "unconfirmed" && `proofmark fix lists the ${plural(unconfirmed.length, "unconfirmed claim")}`;
  return [[found, claims, trouble].filter(Boolean).join(". "), MessageType.Warning];
}
