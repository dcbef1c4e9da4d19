import { randomUUID } from "node:crypto";
import { chmod, chown, lstat, readFile, realpath, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isSafePath, maskSecrets, splitLines } from "../../mcp-servers/repo/index.js";
import { ifAbsent, refuseLinks } from "../../util/index.js";

export interface Line {
  /** With its line end, and one character for each byte, so that it is written back exactly, whatever its encoding. */
  raw: string;
  /** As a review quotes it. */
  text: string;
}

export interface WorkingFile {
  location: string;
  bom: string;
  lines: Line[];
}

/** A review quotes masked text. */
export const linesAsQuoted = (text: string): string[] => splitLines(maskSecrets(text));

export async function readWorkingFile(root: string, path: string): Promise<WorkingFile> {
  const location = await fileWithin(root, path);
  const bytes = await readFile(location);
  const content = bytes.toString("latin1");
  const bom = /^\xef\xbb\xbf/.exec(content)?.[0] ?? "";
  const raws = content.slice(bom.length).split(/(?<=\n)/);
  const texts = linesAsQuoted(new TextDecoder().decode(bytes));
  return { location, bom, lines: texts.map((text, index) => ({ text, raw: raws[index] ?? "" })) };
}

/** A review file can come from anywhere, so its paths are not trusted. */
async function fileWithin(root: string, path: string): Promise<string> {
  if (!isSafePath(path)) throw new Error(`${path} is outside the working tree`);
  await refuseLinks(root, path);
  const file = join(await realpath(root), path);
  const stats = await lstat(file).catch(ifAbsent(undefined));
  if (!stats?.isFile()) throw new Error(`${path} is ${stats ? "not a regular file" : "gone"}`);
  return file;
}

/** No file is replaced until all are written. Renaming also leaves alone any hard link to the old content. */
export async function replaceFiles(files: WorkingFile[]): Promise<void> {
  const drafts = files.map((file) => ({ ...file, draft: join(dirname(file.location), `.proofmark-${randomUUID()}`) }));
  try {
    for (const { location, bom, lines, draft } of drafts) {
      const { mode, uid, gid } = await lstat(location);
      await writeFile(draft, bom + lines.map(({ raw }) => raw).join(""), {
        encoding: "latin1",
        mode: 0o600,
        flag: "wx",
      });
      if (process.getuid?.() === 0) await chown(draft, uid, gid);
      await chmod(draft, mode);
    }
    for (const { location, draft } of drafts) await rename(draft, location);
  } finally {
    for (const { draft } of drafts) await rm(draft, { force: true });
  }
}
