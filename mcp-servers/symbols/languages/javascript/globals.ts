import { posix } from "node:path";
import { escapeRegex, foldersAbove } from "../../../../util/index.js";
import type { Workspace } from "../../resolve/workspace.js";
import { anyLetters } from "../../source/letters.js";
import type { SourceFile } from "../../source/source-file.js";

/** Build tools that add imports to a file, as a manifest or the name of a config file shows them. */
const autoImporter =
  /"(nuxt3?|nitro(pack)?|wxt|unimport|unplugin-auto-import|astro-auto-import)"\s*:|\b(nuxt|nitro|wxt)\.config\./;

export async function isGlobal(workspace: Workspace, file: SourceFile, name: string): Promise<boolean> {
  for (const folder of foldersAbove(file.path)) {
    const manifest = await workspace.text(posix.join(folder, "package.json"));
    if (autoImporter.test(`${manifest} ${await workspace.filesIn(folder)}`)) return true;
  }
  const word = escapeRegex(name);
  const assigned = anyLetters(`\\b(globalThis|window|global|self)\\b[^.]*\\.${word}\\s*(\\?\\?|\\|\\|)?=[^=]`);
  const listed = anyLetters(`/\\*\\s*globals?\\s.*\\b${word}\\b|\\b${word}["']?\\s*:\\s*["'](readonly|writable)`);
  if ((await workspace.mentions(name)).some(({ text }) => assigned.test(text) || listed.test(text))) return true;
  const declaring = anyLetters(`\\b(function|class|const|let|var|type|interface|enum|namespace)\\s+${word}\\b`);
  for (const { path, text } of await workspace.mentionsIn(file.facts.family, name)) {
    if (!declaring.test(text)) continue;
    // What a file without imports and exports declares at its top is global.
    const whole = await workspace.text(path);
    const isScript = !/^\s*(import|export)\b|\b(require\(|exports\b)/m.test(whole) && !/^\s/.test(text);
    if (isScript || (/^declare global\b/m.test(whole) && /^\s/.test(text))) return true;
  }
  return false;
}
