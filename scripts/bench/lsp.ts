// From a save to its diagnostics in the built server, and the server's memory over many saves.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startEditor } from "../../app/lsp/testing/editor.js";
import { createRepo } from "../../testing/repo.js";
import { inScratchFolder, quantile } from "../../util/index.js";
import { generateRepo } from "./support/generated-repo.js";
import { timed } from "./support/median.js";

const size = 4000;
const saves = Number(process.env.SAVES ?? 500);

interface Sample {
  /** Makes a working tree in the folder, on a branch that has changed some files. */
  make(folder: string, changed: number): void;
  /** The file that is saved, the text in it whose edit breaks a caller, and that caller. */
  path: string;
  edit: [string, string];
  caller: string;
}

const samples: Record<string, Sample> = {
  TypeScript: {
    make(folder, changed) {
      generateRepo(`${folder}.git`, size, changed);
      execFileSync("git", ["clone", "-q", "-b", "topic", `${folder}.git`, folder]);
    },
    path: "src/area0/module2000.ts",
    edit: ["(items: number[])", "(items: number[], limit: number)"],
    caller: "src/area199/module1999.ts",
  },
  Python: {
    make(folder, changed) {
      const text = (n: number, rate: number) =>
        `from p${(n + 1) % 200}.m${n + 1} import f${n + 1}\n\n\ndef f${n}(items):\n    return f${n + 1}(items) * ${rate}\n`;
      const files = (length: number, rate: number) =>
        Object.fromEntries(Array.from({ length }, (_, n) => [`p${n % 200}/m${n}.py`, text(n, rate)]));
      mkdirSync(folder);
      const repo = createRepo(folder);
      repo.commit(files(size, 2));
      repo.git("checkout", "-q", "-b", "topic");
      repo.commit(files(changed, 3));
    },
    path: "p0/m2000.py",
    edit: ["(items):", "(items, limit):"],
    caller: "p199/m1999.py",
  },
};

async function measure(language: string, changed: number, rounds: number, scratch: string) {
  const { make, path, edit, caller } = samples[language] as Sample;
  const folder = join(scratch, "work");
  make(folder, changed);
  const editor = await startEditor(folder, join(scratch, "home"), ["--no-model"]);
  const megabytes = () => Math.round(Number(execFileSync("ps", ["-o", "rss=", "-p", String(editor.pid)])) / 1024);

  // Every other save breaks a caller in a file that is not open, and the next one mends it.
  const sound = readFileSync(join(folder, path), "utf8");
  const broken = sound.replace(...edit);
  const [taken, memory]: [number[], number[]] = [[], []];
  try {
    for (let round = 0; round <= rounds; round++) {
      const text = `${round % 2 ? sound : broken}${path.endsWith("py") ? "#" : "//"} Save ${round}\n`;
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
  ...(await inScratchFolder((scratch) => measure("TypeScript", 5, saves, scratch))),
  ...(await inScratchFolder((scratch) => measure("Python", 5, 20, scratch))),
  ...(await inScratchFolder((scratch) => measure("TypeScript", 50, 20, scratch))),
];
