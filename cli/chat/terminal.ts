import { createInterface, type Interface } from "node:readline";
import { PassThrough } from "node:stream";
import { inert } from "../../agent/report/index.js";
import { type Input, isYes } from "./input.js";
import { type Keys, pasteReader } from "./pastes.js";

export interface History {
  /** Newest first. */
  lines: string[];
  add(line: string): void;
}

const placeholder = /\[paste (\d+): \d+ lines\]/g;

/**
 * A line editor in which a paste of many lines is one short token. Keys typed during an answer wait for the next
 * prompt, so they neither mix with the answer nor confirm anything.
 */
export function terminalInput(
  stdin: NodeJS.ReadStream,
  output: NodeJS.WriteStream,
  history: History,
  commands: string[],
): Input {
  const waiting: Keys[] = [];
  const pastes: string[] = [];
  let editor: { line: Interface; keys: PassThrough } | undefined;
  let ended = false;

  const takeOver = (on: boolean) => {
    if (!ended) stdin.setRawMode(on);
    output.write(on ? "\x1b[?2004h" : "\x1b[?2004l");
  };
  const restore = () => takeOver(false);

  function feed(): void {
    while (editor) {
      const keys = waiting.shift();
      if (!keys) return;
      if ("typed" in keys) editor.keys.emit("data", keys.typed);
      else if (!keys.pasted.trim().includes("\n")) editor.line.write(inert(keys.pasted).replace(/[\t\n]/g, " "));
      else editor.line.write(`[paste ${pastes.push(keys.pasted)}: ${keys.pasted.trim().split("\n").length} lines]`);
    }
  }

  /** Null after Ctrl-C on an empty line, undefined after Ctrl-D. */
  function readLine(prompt: string, past: string[] = []): Promise<string | null | undefined> {
    if (ended) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const keys = new PassThrough();
      const completer = (text: string) => [text ? commands.filter((name) => name.startsWith(text)) : [], text];
      const line = createInterface({ input: keys, output, terminal: true, prompt, history: [...past], completer });
      const finish = (result: string | null | undefined) => {
        if (editor?.line !== line) return;
        editor = undefined;
        line.close();
        if (typeof result !== "string") output.write("\n");
        resolve(result);
      };
      line.on("line", finish).on("close", () => finish(undefined));
      line.on("SIGINT", () => {
        if (!line.line) return finish(null);
        line.write(null, { ctrl: true, name: "e" });
        line.write(null, { ctrl: true, name: "u" });
      });
      line.on("SIGTSTP", () => {
        restore();
        process.kill(process.pid, "SIGTSTP");
        takeOver(true);
        line.prompt(true);
      });
      editor = { line, keys };
      line.prompt();
      feed();
    });
  }

  const input: Input = {
    interactive: true,
    async next() {
      const parts: string[] = [];
      for (let interrupts = 0; interrupts < 2; ) {
        const line = await readLine(parts.length ? "… " : "> ", history.lines);
        if (line === undefined) return undefined;
        if (line === null) {
          if (!parts.splice(0).length && ++interrupts === 1) output.write("Ctrl-C again, or Ctrl-D, leaves.\n");
          continue;
        }
        parts.push(line.replace(/\\$/, ""));
        if (line.endsWith("\\")) continue;
        const words = parts.join(" ").replace(placeholder, "").trim();
        if (words) history.add(words);
        return parts.join("\n").replace(placeholder, (token, number) => `\n${pastes[number - 1] ?? token}\n`);
      }
      return undefined;
    },
    async confirm(question) {
      waiting.length = 0;
      return isYes((await readLine(`${question} `)) ?? "");
    },
    close() {
      process.off("exit", restore);
      restore();
      stdin.pause();
    },
  };

  const read = pasteReader((keys) => {
    if (editor || !("typed" in keys && keys.typed.includes("\x03"))) waiting.push(keys);
    else {
      waiting.length = 0;
      input.onInterrupt?.();
    }
    feed();
  });
  takeOver(true);
  process.on("exit", restore);
  stdin.setEncoding("utf8").on("data", read);
  stdin.on("end", () => {
    ended = true;
    editor?.line.close();
  });
  return input;
}
