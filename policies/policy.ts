import { type Config, configSchema } from "./config.js";
import { type Deviation, deviationsSchema } from "./deviations.js";
import { InputError } from "./errors.js";
import { parseSettings } from "./settings-file.js";

export interface Guideline {
  /** Globs; absent when it applies everywhere. */
  paths?: string[];
  text: string;
}

/** Everything a repository says about how it is to be reviewed. */
export interface Policy {
  config: Config;
  deviations: Deviation[];
  guidelines: Guideline[];
  /** The team's own rule files, not yet parsed. */
  ruleFiles: { path: string; text: string }[];
}

interface Files {
  list(): Promise<string[]>;
  read(path: string): Promise<string | undefined>;
}

const configPath = ".proofmark/config.json";
const deviationsPath = ".proofmark/deviations.json";
const isRuleFile = (path: string) => /^\.proofmark\/rules\/.+\.ya?ml$/i.test(path);

export const isPolicyFile = (path: string): boolean => path.startsWith(".proofmark/") || path === "AGENTS.md";

/** `files` must be a version that the change under review cannot have written: see `Change.policyFiles`. */
export async function loadPolicy(files: Files, localGuidelines?: string): Promise<Policy> {
  const paths = await files.list();
  // A file that is there but gives no text must not pass for one that says nothing.
  async function read(path: string): Promise<string | undefined> {
    const text = await files.read(path);
    if (text !== undefined || !paths.includes(path)) return text;
    const causes = "it is a link, is over the size limit, is not UTF-8 text, or is missing from this partial clone";
    throw new InputError(`cannot read ${path}: ${causes}`);
  }
  const [configText, deviationsText, ...texts] = await Promise.all([
    read(configPath),
    read(deviationsPath),
    read(".proofmark/guidelines.md"),
    files.read("AGENTS.md"),
  ]);
  const config = parseSettings(configSchema, configText ?? "", configPath);
  const general = [localGuidelines, ...texts].flatMap((text) => (text?.trim() ? [{ text: text.trim() }] : []));
  return {
    config,
    deviations: deviationsText?.trim()
      ? parseSettings(deviationsSchema, deviationsText, deviationsPath).deviations
      : [],
    guidelines: [...config.guidelines, ...general],
    ruleFiles: await Promise.all(
      paths.filter(isRuleFile).map(async (path) => ({ path, text: (await read(path)) ?? "" })),
    ),
  };
}
