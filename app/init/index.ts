import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { z } from "zod";
import { configPath, configSchema } from "../../policies/index.js";
import { InputError, messageOf } from "../../util/index.js";
import { type CiName, type CiSystem, ciSystems } from "./choices.js";
import { type HookOptions, hookFile } from "./hooks.js";
import type { Stack } from "./stack.js";

export { detectStack } from "./stack.js";

export interface NewFile {
  path: string;
  text: string;
  mode?: number;
  /** What is left for the user to do. */
  ifWritten?: string;
  ifKept?: string;
  always?: string;
}

interface Outcome {
  path: string;
  written: boolean;
  advice: string;
}

/** Writes the files that are missing. One that exists, even as a broken link, is left as it is. */
export async function init(stack: Stack, { hook, ci }: { hook?: HookOptions; ci?: CiName }): Promise<Outcome[]> {
  const files: NewFile[] = [
    ...configFiles(stack),
    ...(hook ? [await hookFile(stack.root, hook)] : []),
    ...(ci ? [await ciFile(stack.root, ci)] : []),
  ];
  const outcomes: Outcome[] = [];
  for (const { path, text, mode, ifWritten, ifKept, always } of files) {
    const advise = (first?: string) => [first, always].filter(Boolean).join("; ");
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, text, { flag: "wx", mode });
      outcomes.push({ path, written: true, advice: advise(ifWritten) });
    } catch (error) {
      const { code, syscall } = error as NodeJS.ErrnoException;
      if (code !== "EEXIST" || syscall !== "open") throw new InputError(`cannot write ${path}: ${messageOf(error)}`);
      const found = await readFile(path, "utf8").catch(() => "");
      const isOurs = found === text || /^[^#\n]*\bproofmark review\b/m.test(found);
      outcomes.push({ path, written: false, advice: advise(isOurs ? undefined : ifKept) });
    }
  }
  return outcomes;
}

const schemaName = "config.schema.json";

function configFiles({ root, projects }: Stack): NewFile[] {
  const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;
  const { failOn, filter, ignore, rules } = configSchema.parse({});
  const [toolchain, another] = new Set(projects.map((project) => project.toolchain));
  // Naming one toolchain would leave the others unbuilt.
  const build = toolchain && { enabled: false, toolchain: another ? undefined : toolchain };
  return [
    {
      path: join(root, configPath),
      text: json({ $schema: `./${schemaName}`, failOn, filter, ignore, rules, build }),
    },
    {
      path: join(root, dirname(configPath), schemaName),
      text: json(z.toJSONSchema(configSchema, { io: "input", target: "draft-7" })),
      ifKept: "it differs from this version's; delete it and run init again to renew it",
    },
  ];
}

async function ciFile(root: string, name: CiName): Promise<NewFile> {
  const ownFolder = dirname(createRequire(import.meta.url).resolve("proofmark/package.json"));
  const text = await readFile(join(ownFolder, "examples/ci", `${name}.yml`), "utf8");
  const ifWritten = "read its comments before you commit it";
  const { job, included }: CiSystem = ciSystems[name];
  const path = join(root, job);
  if (!included || !existsSync(path) || (await readFile(path, "utf8")) === text) return { path, text, ifWritten };
  return { path: join(root, included), text, ifWritten: `${ifWritten}, and add to ${job}: include: [${included}]` };
}
