import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { readdir, rename, rm, stat, statfs } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import pRetry from "p-retry";
import { makeOnce } from "../../../util/file-lock.js";
import { closing, encodePath, type HttpClient, hashFiles, httpClient } from "../../../util/index.js";
import { gigabytes } from "../gigabytes.js";
import type { ModelOptions } from "../types.js";

export interface HubFile {
  /** `USER/REPO` */
  repo: string;
  file: string;
}

export type DownloadOptions = Pick<ModelOptions, "hubUrl" | "hubToken" | "onDownload"> & { signal?: AbortSignal };

/** Trying again would not help. */
class Hopeless extends Error {}

/** Puts the whole, verified file at `target` unless it is there. A partial download is kept and resumed. */
export async function download(source: HubFile, target: string, options: DownloadOptions): Promise<void> {
  await makeOnce(target, options.signal, async (signal) => {
    await using client = closing(httpClient({ proxy: true, silenceMs: 120_000 }));
    await retried(signal, (progressed) => fetchFile(source, target, { ...options, signal, client, progressed }));
  });
}

/** A line that drops now and then is no reason to give up, so only attempts that bring nothing count. */
function retried(signal: AbortSignal, attempt: (progressed: (bytes: number) => void) => Promise<void>) {
  let furthest = 0;
  let failures = 0;
  function progressed(bytes: number) {
    if (bytes > furthest) [furthest, failures] = [bytes, -1];
  }
  return pRetry(() => attempt(progressed), {
    signal,
    retries: Infinity,
    minTimeout: 500,
    maxTimeout: 2000,
    shouldRetry({ error }) {
      signal.throwIfAborted();
      const { code, syscall } = error as NodeJS.ErrnoException;
      if (code === "ENOSPC" || code === "EDQUOT") throw new Hopeless("the disk is full");
      // With no network at all, the rest of the review should not be kept waiting.
      const neverStarted = furthest === 0 && syscall !== undefined;
      return !(error instanceof Hopeless || neverStarted) && ++failures < 3;
    },
  });
}

type Transfer = DownloadOptions & { signal: AbortSignal; client: HttpClient; progressed(bytes: number): void };

async function fetchFile(source: HubFile, target: string, transfer: Transfer): Promise<void> {
  const head = await fromHub(source, "HEAD", {}, transfer);
  await head.response.body.dump();
  const { sha256 } = head;
  const totalBytes = Number(head.response.headers["x-linked-size"] ?? head.response.headers["content-length"]);
  if (!(totalBytes > 0)) throw new Hopeless("the hub does not say how long the file is");

  // Files on the hub get replaced, and the start of one revision must never meet the end of another.
  const revision = createHash("sha256").update(`${sha256 ?? head.response.headers.etag} ${totalBytes}`);
  const part = `${target}.${revision.digest("hex").slice(0, 12)}.part`;
  const folder = dirname(target);
  for (const name of await readdir(folder)) {
    const stale = name.startsWith(`${basename(target)}.`) && name.endsWith(".part") && name !== basename(part);
    if (stale) await rm(join(folder, name));
  }

  let doneBytes = (await stat(part).catch(() => undefined))?.size ?? 0;
  if (doneBytes < totalBytes) {
    const { bavail, bsize } = await statfs(folder);
    if (bavail * bsize < totalBytes - doneBytes) {
      const needed = `${gigabytes(totalBytes - doneBytes)} are needed in ${folder}`;
      throw new Hopeless(`the disk is full: ${needed} and ${gigabytes(bavail * bsize)} are free`);
    }
    const { response } = await fromHub(source, "GET", doneBytes ? { range: `bytes=${doneBytes}-` } : {}, transfer);
    if (response.statusCode !== 206) doneBytes = 0;
    const file = createWriteStream(part, { flags: doneBytes ? "a" : "w", mode: 0o600 });
    async function* counted(chunks: AsyncIterable<Buffer>) {
      for await (const chunk of chunks) {
        yield chunk;
        doneBytes += chunk.length;
        transfer.progressed(doneBytes);
        transfer.onDownload?.({ name: basename(source.file), doneBytes, totalBytes });
      }
    }
    await pipeline(response.body, counted, file);
    if (doneBytes < totalBytes) throw new Error("the hub sent only part of the file");
  }

  if (doneBytes > totalBytes || (sha256 && sha256 !== (await hashFiles([part], transfer.signal)))) {
    await rm(part);
    throw new Hopeless("the file does not match the hub's checksum or length");
  }
  await rename(part, target);
}

/** Redirects are followed here, since the checksum comes with the first one and the token must stay with the hub. */
async function fromHub(source: HubFile, method: "HEAD" | "GET", range: { range?: string }, transfer: Transfer) {
  const { hubUrl, hubToken, client, signal } = transfer;
  const hub = (hubUrl || "https://huggingface.co").replace(/\/+$/, "");
  if (!/^https?:\/\//i.test(hub) || !URL.canParse(hub)) throw new Hopeless("HF_ENDPOINT is not an http or https URL");
  let url = new URL(`${hub}/${source.repo}/resolve/main/${encodePath(source.file)}`);
  const { origin, host } = url;
  let sha256: string | undefined;
  for (let hops = 0; hops < 10; hops++) {
    const token = hubToken && url.origin === origin && { authorization: `Bearer ${hubToken.trim()}` };
    const response = await client.request(url, { method, headers: { ...range, ...token }, signal });
    const { statusCode: status, headers } = response;
    sha256 ??= /\b[0-9a-f]{64}\b/.exec(String(headers["x-linked-etag"]))?.[0];
    // The storage behind a redirect may accept only GET, so it is not asked what the hub has already said.
    const described = method === "HEAD" && status < 400 && headers["x-linked-size"];
    if (status < 300 || described) return { response, sha256 };
    await response.body.dump();
    if (status >= 400 || !headers.location) {
      throw new (status === 429 || status >= 500 ? Error : Hopeless)(`${host} answered ${status}`);
    }
    url = new URL(String(headers.location), url);
  }
  throw new Hopeless(`${host} redirects without end`);
}
