import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { scratchFolder } from "../../testing/repo.js";
import { freePort } from "../../testing/services.js";
import { sendAlert } from "./alert.js";

it.runIf(process.platform === "linux")("notifies the desktop in plain text, although the webhook is down", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "notify-send"), `#!/bin/sh\nprintf '%s\\n' "$@" > "${folder}/shown"\n`, { mode: 0o755 });
  vi.stubEnv("PATH", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  const alert = { repository: "work/a/b", number: 1, title: "--help <b>$(id)", url: "URL", reasons: ["why"] };
  const problems = await sendAlert(alert, { desktop: true, webhookUrl: `http://127.0.0.1:${await freePort()}/secret` });
  expect(problems).toEqual(["the alert webhook did not answer"]);
  expect(readFileSync(join(folder, "shown"), "utf8")).toContain(
    "--\nwork/a/b #1 needs a person\n--help &lt;b>$(id): why. URL\n",
  );
});
