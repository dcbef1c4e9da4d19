import { inert, oneLine } from "../agent/report/inert.js";
import type { ReviewEvent } from "../agent/review/types.js";

const phases = {
  ground: "Running checks",
  "check-model": "Preparing the model",
  inspect: "Planning",
  fix: "Writing fixes",
};

export function duration(seconds: number): string {
  const whole = Math.max(1, Math.round(seconds));
  return whole < 90 ? `${whole} s` : `${Math.round(whole / 60)} min`;
}

/** One line that a terminal redraws; in a log, a line for each unit. With `trace`, every call as well. */
export function showProgress(out: NodeJS.WriteStream, trace = false) {
  let status = "";
  let drawn = false;
  let started = performance.now();
  /** When the reading should end, by the pace so far. */
  let due: number | undefined;
  let tokensLeft = 0;

  const clear = () => {
    if (drawn) out.write("\r\x1b[K");
    drawn = false;
  };
  const say = (text: string) => {
    clear();
    out.write(`${inert(text)}\n`);
  };
  const line = () => {
    const left = due && (due - performance.now()) / 1000;
    return left && left > 0
      ? `${status}, about ${duration(left)} left`
      : `${status}, ${duration((performance.now() - started) / 1000)}`;
  };
  const draw = () => {
    if (!status) return;
    out.write(`\r\x1b[K${line().slice(0, (out.columns || 80) - 1)}`);
    drawn = true;
  };
  const timer = out.isTTY ? setInterval(draw, 250).unref() : undefined;

  function onEvent(event: ReviewEvent): void {
    if (event.type === "phase") {
      // The download draws its own bar while the model is being prepared.
      status = event.phase === "check-model" ? "" : phases[event.phase];
      if (event.phase === "check-model" && out.isTTY) say(`${phases[event.phase]}…`);
      started = performance.now();
      due = undefined;
    } else if (event.type === "progress" && event.paths[0]) {
      const { done, total, paths } = event;
      const name = oneLine(event.paths[0].split("/").at(-1) ?? "");
      status = `Reading ${name}${paths.length > 1 ? ` and ${paths.length - 1} more` : ""} (${Math.round((100 * done) / total)}% done)`;
      tokensLeft = done ? 0 : total;
      if (done) due = started + ((performance.now() - started) * total) / done;
      if (!out.isTTY) say(due ? line() : status);
    } else if (event.type === "model-call") {
      // Until a unit has ended, the first reply sets the pace: following up takes about as long again.
      const read = event.usage.promptTokens - event.usage.cachedTokens;
      if (tokensLeft && !due) due = started + 2 * event.milliseconds * Math.max(1, tokensLeft / Math.max(1, read));
      if (trace)
        say(
          `model: read ${read}, reused ${event.usage.cachedTokens}, wrote ${event.usage.outputTokens}: ${oneLine(event.reply)}`,
        );
    } else if (event.type === "tool-call" && trace) {
      const result = event.by === "model" ? `\n${event.result.replace(/^/gm, "    ")}` : "";
      say(`tool (${event.by}): ${event.name} ${JSON.stringify(event.args)}${result}`);
    }
  }

  return {
    onEvent,
    say,
    clear,
    stop() {
      clearInterval(timer);
      clear();
    },
  };
}
