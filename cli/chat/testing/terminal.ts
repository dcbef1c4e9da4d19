import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { builtCommand } from "../../../testing/cli.js";
import { scratchFolder } from "../../../testing/repo.js";

/** The built command in a real pseudo-terminal, inside a tmux server of its own. */
export function inTerminal(args: string[], { cwd, home }: { cwd: string; home: string }) {
  const socket = join(scratchFolder(), "tmux");
  const tmux = (words: string[], input?: string) =>
    execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", socket, ...words], { input, encoding: "utf8" });
  const script = 'PROOFMARK_HOME=$0 "$@"; echo "exit $?"; sleep 600';
  tmux([
    "new",
    "-d",
    "-x",
    "120",
    "-y",
    "300",
    "-c",
    cwd,
    "sh",
    "-c",
    script,
    home,
    process.execPath,
    builtCommand,
    ...args,
  ]);
  onTestFinished(() => void tmux(["kill-server"]));
  const screen = () => tmux(["capture-pane", "-p"]).trimEnd();
  return {
    screen,
    keys: (...keys: string[]) => void tmux(["send-keys", ...keys]),
    shows: (pattern: RegExp) => expect.poll(screen, { timeout: 60_000, interval: 100 }).toMatch(pattern),
    paste(text: string, marked: boolean) {
      tmux(["load-buffer", "-"], text);
      tmux(["paste-buffer", ...(marked ? ["-p"] : [])]);
    },
  };
}
