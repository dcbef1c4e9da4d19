import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";

/** Of any JSON value. Stored keys and fingerprints are made with it. */
export const sha256 = (value: unknown): string => createHash("sha256").update(JSON.stringify(value)).digest("hex");

export async function hashFiles(paths: string[], signal?: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  for (const path of paths) {
    for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 22, signal })) hash.update(chunk);
  }
  return hash.digest("hex");
}
