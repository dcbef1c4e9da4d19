import { execa } from "execa";
import { inertMarkdown, oneLine } from "../../agent/report/index.js";
import { jsonHeaders, messageOf } from "../../util/index.js";
import { requestName } from "../audit/index.js";
import { boundedFetch } from "../forges/index.js";

interface Alert {
  repository: string;
  number: number;
  title: string;
  url: string;
  reasons: string[];
}

const timeout = 10_000;

/** Tries every channel, and returns what went wrong with any of them. */
export async function sendAlert(alert: Alert, channels: { desktop: boolean; webhookUrl?: string }): Promise<string[]> {
  const heading = `${requestName({ repo: alert.repository, number: alert.number })} needs a person`;
  const detail = `${alert.title}: ${alert.reasons.join("; ")}.`;
  const outcomes = await Promise.allSettled([
    channels.desktop && notify(heading, oneLine(`${detail} ${alert.url}`)),
    // `text` is what Slack, Mattermost and Teams show.
    channels.webhookUrl &&
      post(channels.webhookUrl, { text: `${heading}. ${inertMarkdown(detail)} ${alert.url}`, ...alert }),
  ]);
  return outcomes.flatMap((outcome) => (outcome.status === "rejected" ? messageOf(outcome.reason) : []));
}

async function notify(heading: string, text: string): Promise<void> {
  const script = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";
  const markup = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const [program, args] =
    process.platform === "darwin"
      ? ["osascript", ["-e", script, heading, text]]
      : ["notify-send", ["--app-name=Proofmark", "--", heading, markup]];
  const { failed, stderr, code } = await execa(program, args, { timeout, reject: false });
  if (failed) throw new Error(`${program} showed no alert: ${stderr || code}`);
}

/** The URL is a secret, so no message holds it. */
async function post(url: string, body: object): Promise<void> {
  const response = await boundedFetch(url, {
    method: "POST",
    headers: jsonHeaders(),
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(timeout),
  }).catch(() => undefined);
  await response?.body?.cancel();
  if (!response) throw new Error("the alert webhook did not answer");
  if (!response.ok) throw new Error(`the alert webhook answered ${response.status}`);
}
