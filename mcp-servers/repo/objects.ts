import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Socket } from "node:net";
import { type GitOptions, runGit, spawnGit } from "./git.js";
import { sampleBytes } from "./text.js";
import type { Content } from "./tree.js";

type GitObject = Content & { id: string };

interface Request {
  name: string;
  maxBytes: number;
  resolve(object: GitObject | undefined): void;
  reject(error: Error): void;
}

/** Reads objects through one long-lived `git cat-file --batch`. */
export class ObjectReader {
  /** The commits in use. Their missing blobs are listed at once when the first one turns up. */
  readonly commits = new Set<string>();
  #child?: ChildProcessWithoutNullStreams;
  #waiting: Request[] = [];
  #missing = new Set<string>();
  #restarting = false;

  constructor(private readonly options: GitOptions) {}

  /** `name` is anything that names an object to git. Undefined when there is no such object here. */
  read(name: string, maxBytes: number): Promise<GitObject | undefined> {
    return new Promise((resolve, reject) => this.#send({ name, maxBytes, resolve, reject }));
  }

  async close(): Promise<void> {
    const child = this.#child;
    if (!child) return;
    this.#hold(true);
    await new Promise((resolve) => child.once("close", resolve).stdin.end());
  }

  #send(request: Request): void {
    if (this.#missing.has(request.name) || /\p{Cc}/u.test(request.name)) {
      request.resolve(undefined);
      return;
    }
    this.#waiting.push(request);
    if (this.#restarting) return;
    this.#child ??= this.#start();
    this.#hold(true);
    this.#child.stdin.write(`${request.name}\n`);
  }

  /** An idle reader does not keep the process alive. */
  #hold(busy: boolean): void {
    const child = this.#child;
    if (!child || (!busy && child.stdin.writableEnded)) return;
    for (const handle of [child, child.stdin, child.stdout, child.stderr] as Socket[]) handle[busy ? "ref" : "unref"]();
  }

  #start(): ChildProcessWithoutNullStreams {
    const child = spawnGit(["cat-file", "--batch"], this.options);
    const parse = replyParser(
      () => this.#waiting[0]?.maxBytes ?? 0,
      (object) => {
        this.#waiting.shift()?.resolve(object);
        if (!this.#waiting.length) this.#hold(false);
      },
    );
    child.stdout.on("data", parse);
    child.stderr.resume();
    child.on("error", (error) => this.#fail(error));
    child.on("close", (code) => {
      this.#child = undefined;
      if (this.#waiting.length) this.#restart(code === 128).catch((error) => this.#fail(error));
    });
    return child;
  }

  #fail(error: Error): void {
    for (const request of this.#waiting.splice(0)) request.reject(error);
  }

  /** Git gives up at an object that a partial clone lacks, and at some malformed names. The others are asked again. */
  async #restart(gaveUp: boolean): Promise<void> {
    this.#restarting = true;
    try {
      if (gaveUp) this.#missing.add(this.#waiting[0]?.name ?? "");
      if (gaveUp && this.commits.size) {
        const args = ["rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", ...this.commits];
        this.commits.clear();
        const { stdout } = await runGit(args, this.options);
        for (const id of stdout.match(/(?<=^\?)\w+/gm) ?? []) this.#missing.add(id);
      }
    } finally {
      this.#restarting = false;
    }
    for (const request of this.#waiting.splice(0)) this.#send(request);
  }
}

/** Each reply is `ID TYPE SIZE`, the bytes and a newline; or one line saying that there is no such object. */
function replyParser(maxBytes: () => number, onReply: (object: GitObject | undefined) => void) {
  let header = "";
  let body: { object: GitObject; received: number } | undefined;
  return (chunk: Buffer) => {
    for (let at = 0; at < chunk.length; ) {
      if (body) {
        const { object, received } = body;
        const end = Math.min(chunk.length, at + object.size + 1 - received);
        if (received < object.bytes.length) chunk.copy(object.bytes, received, at, end);
        body.received += end - at;
        at = end;
        if (body.received > object.size) {
          body = undefined;
          onReply(object);
        }
        continue;
      }
      const end = chunk.indexOf(10, at);
      header += chunk.toString("latin1", at, end < 0 ? chunk.length : end);
      if (end < 0) return;
      at = end + 1;
      const [, id, digits] = /^([0-9a-f]+) \w+ (\d+)$/.exec(header) ?? [];
      header = "";
      const size = Number(digits);
      if (!id) onReply(undefined);
      else {
        const bytes = Buffer.allocUnsafe(size > maxBytes() ? Math.min(size, sampleBytes) : size);
        body = { object: { id, size, bytes }, received: 0 };
      }
    }
  };
}
