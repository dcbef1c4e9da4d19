import { sizeText } from "../../util/index.js";
import { limits } from "./limits.js";
import { decode, isBinary } from "./text.js";
import { type Entry, isFile } from "./tree.js";

type Read = { is: "text"; text: string; size: number } | { is: "binary" } | { is: "lost" | "too large"; why: string };

/** A file's text, unmasked, or why it has none. */
export async function readEntry(entry: Entry): Promise<Read> {
  const content = await entry.load(limits.fileBytes);
  if (typeof content === "string") return { is: "lost", why: content };
  const { bytes, size } = content;
  if (isBinary(bytes)) return { is: "binary" };
  if (size <= limits.fileBytes) return { is: "text", text: decode(bytes), size };
  const why = `it is too large: ${sizeText(size)}, over the limit of ${sizeText(limits.fileBytes)}`;
  return { is: "too large", why };
}

/** Unmasked. */
export async function textOf(entry: Entry | undefined): Promise<string | undefined> {
  const read = entry && isFile(entry) ? await readEntry(entry) : undefined;
  return read?.is === "text" ? read.text : undefined;
}
