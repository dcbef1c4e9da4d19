import stringWidth from "string-width";
import type { DownloadProgress } from "../../agent/model/index.js";
import { inert, pen, type Style } from "../../agent/report/index.js";
import { eraseLine, showDownload } from "../download-bar.js";
import { textOptions } from "../environment.js";
import { showProgress, withTimeSince } from "../progress.js";

/** The start of an escape sequence, a line end or a character, whose rest may come with the next chunk. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: escapes are what it looks for
const unfinished = /(?:\x1b\][^\x07\x1b\n]{0,500}\x1b?|(?:\x1b\[|\x9b)[0-?]{0,40}|\x1b|\r|[\ud800-\udbff])$/;

/** Makes text inert as it streams. Every piece is inert by itself; holding back only keeps scraps of escapes out. */
export function inertStream(write: (text: string) => void) {
  let held = "";
  return {
    write(chunk: string) {
      const text = held + chunk;
      held = unfinished.exec(text)?.[0] ?? "";
      write(inert(text.slice(0, text.length - held.length)));
    },
    end: () => write(inert(held)),
  };
}

/** Breaks lines between words as text streams, by holding back the word that is being written. */
export function wrappingStream(write: (text: string) => void, width: number) {
  let [held, column] = ["", 0];
  const put = (word: string) => {
    const size = stringWidth(word);
    const text = word.startsWith(" ") && column > 0 && column + size > width ? `\n${word.trimStart()}` : word;
    column = text.startsWith("\n") ? stringWidth(text) : column + size;
    write(text);
  };
  const end = () => {
    put(held);
    held = "";
  };
  return {
    write(chunk: string) {
      const words = (held + chunk).split(/(?=\n)|(?<![ \n])(?= )/);
      held = words.pop() ?? "";
      for (const word of words) put(word);
      // Some scripts have no spaces to wait for.
      if (held.length > 40) end();
    },
    end,
  };
}

export type Screen = ReturnType<typeof createScreen>;

export function createScreen(out: NodeJS.WriteStream, root?: string) {
  let midLine = false;
  let download = showDownload(process.stderr);
  let timer: NodeJS.Timeout | undefined;
  const stopWaiting = () => {
    if (timer) out.write(eraseLine);
    clearInterval(timer);
    timer = undefined;
  };
  const options = () => textOptions(out, root);
  const paint = (style: Style, text: string) => pen(options()).paint(style, text);
  /** For text that is inert already. */
  const print = (text: string) => {
    stopWaiting();
    out.write(`${midLine ? "\n" : ""}${text}\n`);
    midLine = false;
  };

  return {
    options,
    print,
    say(text: string, style?: Style) {
      // Text of several lines has a layout of its own, as code and the help do.
      const lines =
        text.includes("\n") || !out.isTTY ? inert(text) : pen(options()).wrap(inert(text), /^ */.exec(text)?.[0]);
      print(style ? paint(style, lines) : lines);
    },
    /** Shows a review at work, until its `stop`. */
    progress() {
      stopWaiting();
      const progress = showProgress(process.stderr);
      download = progress.onDownload;
      const stop = () => {
        progress.close();
        download = showDownload(process.stderr);
      };
      return { onEvent: progress.onEvent, stop };
    },
    onDownload: (state: DownloadProgress) => download(state),
    stream() {
      const write = (text: string) => {
        if (!text) return;
        stopWaiting();
        out.write(text);
        midLine = !text.endsWith("\n");
      };
      const words = wrappingStream(write, (out.isTTY && options().width) || Infinity);
      const safe = inertStream(words.write);
      return {
        write: safe.write,
        end() {
          safe.end();
          words.end();
        },
      };
    },
    /** Counts seconds on one line until anything is printed. */
    wait(label: string) {
      stopWaiting();
      if (!out.isTTY) return;
      const started = performance.now();
      const draw = () => out.write(eraseLine + paint("dim", withTimeSince(started, label)));
      timer = setInterval(draw, 500).unref();
    },
  };
}
