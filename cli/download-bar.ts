import type { DownloadProgress } from "../agent/model/index.js";

/** A bar in a terminal; elsewhere a line for each tenth, so that logs stay short. */
export function showDownload(out: NodeJS.WriteStream): (progress: DownloadProgress) => void {
  let shown = -1;
  return ({ name, doneBytes, totalBytes }) => {
    const share = totalBytes ? Math.min(1, doneBytes / totalBytes) : 0;
    const step = Math.floor(share * (out.isTTY ? 1000 : 10));
    if (step === shown) return;
    shown = step;
    const bar = "█".repeat(Math.round(share * 20)).padEnd(20, "░");
    const line = `Downloading ${name} ${bar} ${Math.floor(share * 100)}% of ${(totalBytes / 1e9).toFixed(1)} GB`;
    out.write(out.isTTY ? `\r\x1b[K${line}${share === 1 ? "\n" : ""}` : `${line}\n`);
  };
}
