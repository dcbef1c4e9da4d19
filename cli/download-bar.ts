import { gigabytes } from "../agent/model/gigabytes.js";
import type { DownloadProgress } from "../agent/model/index.js";

export const eraseLine = "\r\x1b[K";
export const columnsOf = (out: NodeJS.WriteStream): number => out.columns || 80;

const shareOf = ({ doneBytes, totalBytes }: DownloadProgress) => (totalBytes ? Math.min(1, doneBytes / totalBytes) : 0);

export function downloadLine(progress: DownloadProgress): string {
  const share = shareOf(progress);
  const bar = "█".repeat(Math.round(share * 10)).padEnd(10, "░");
  return `Downloading ${bar} ${Math.floor(share * 100)}% of ${gigabytes(progress.totalBytes)}: ${progress.name}`;
}

/** A bar in a terminal, erased at the end; elsewhere a line for each tenth, so that logs stay short. */
export function showDownload(out: NodeJS.WriteStream): (progress: DownloadProgress) => void {
  let shown = -1;
  return (progress) => {
    const share = shareOf(progress);
    const step = Math.floor(share * (out.isTTY ? 1000 : 10));
    if (step === shown) return;
    shown = step;
    const line = downloadLine(progress);
    out.write(out.isTTY ? `${eraseLine}${share === 1 ? "" : line.slice(0, columnsOf(out) - 1)}` : `${line}\n`);
  };
}
