// From a save to its diagnostics in the built server, and the server's memory over many saves.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startEditor } from "../../app/lsp/testing/editor.js";
import { inScratchFolder, quantile } from "../../util/index.js";
import { generateWorkingTree, type Modules, python, typeScript } from "./support/generated-repo.js";
import { timed } from "./support/median.js";

const size = 4000;
const saves = Number(process.env.SAVES ?? 500);

interface Sample {
  language: string;
  modules: Modules;
  /** The text in a module whose edit breaks its caller. */
  edit: [string, string];
  comment: string;
}

const inTypeScript: Sample = {
  language: "TypeScript",
  modules: typeScript,
  edit: ["(items: number[])", "(items: number[], limit: number)"],
  comment: "//",
};
const inPython: Sample = { language: "Python", modules: python, edit: ["(items):", "(items, limit):"], comment: "#" };

async function measure({ language, modules, edit, comment }: Sample, changed: number, rounds: number, scratch: string) {
  const folder = generateWorkingTree(scratch, size, changed, modules);
  const [path, caller] = [modules.pathOf(size / 2), modules.pathOf(size / 2 - 1)];
  const editor = await startEditor(folder, join(scratch, "home"), ["--no-model"]);
  const megabytes = () => Math.round(Number(execFileSync("ps", ["-o", "rss=", "-p", String(editor.pid)])) / 1024);

  // Every other save breaks a caller in a file that is not open, and the next one mends it.
  const sound = readFileSync(join(folder, path), "utf8");
  const broken = sound.replace(...edit);
  const [taken, memory]: [number[], number[]] = [[], []];
  try {
    for (let round = 0; round <= rounds; round++) {
      const text = `${round % 2 ? sound : broken}${comment} Save ${round}\n`;
      taken.push(Math.round(await timed(() => editor.save(path, text))));
      if (editor.diagnostics(caller).length > 0 === Boolean(round % 2))
        throw new Error(`Save ${round} got a wrong answer`);
      if (round && round % 100 === 0) memory.push(megabytes());
    }
  } finally {
    await editor.stop();
  }
  const first = taken.shift();
  const at = (share: number) => quantile(taken, share);
  const name = `${size} ${language} files, ${changed + 1} changed`;
  return [
    { measure: `${name}: start to the first diagnostics`, value: `${first} ms` },
    { measure: `${name}: save to diagnostics, median and p95 of ${rounds}`, value: `${at(0.5)} ms, ${at(0.95)} ms` },
    ...(memory.length ? [{ measure: `${name}: memory after each 100 saves`, value: `${memory.join(", ")} MB` }] : []),
  ];
}

export const run = async () => [
  ...(await inScratchFolder((scratch) => measure(inTypeScript, 5, saves, scratch))),
  ...(await inScratchFolder((scratch) => measure(inPython, 5, 20, scratch))),
  ...(await inScratchFolder((scratch) => measure(inTypeScript, 50, 20, scratch))),
];
