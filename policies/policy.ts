import { InputError, notUtf8 } from "../util/index.js";
import { type Config, configSchema } from "./config.js";
import { deviationsPath, policyFolder } from "./defaults.js";
import { type Deviation, deviationsSchema } from "./deviations.js";
import { type Files, type Guidance, type Guideline, isGuidanceFile, loadGuidance, ownGuidance } from "./guidance.js";
import { parseSettings } from "./settings-file.js";

export type { Guideline };

/** Everything a repository says about how it is to be reviewed. */
export interface Policy extends Partial<Guidance> {
  config: Config;
  deviations: Deviation[];
  guidelines: Guideline[];
  /** The team's own rule files, not yet parsed. */
  ruleFiles: { path: string; text: string }[];
}

export const configPath = `${policyFolder}/config.json`;
const isRuleFile = (path: string) => path.toLowerCase().startsWith(`${policyFolder}/rules/`) && /\.ya?ml$/i.test(path);

/** A change to such a file alters later reviews. So does one to the `linkedFiles` of the base's policy. */
export const isPolicyFile = (path: string): boolean => path.split("/")[0] === policyFolder || isGuidanceFile(path);

/** That of a repository with no file but a config. */
export const barePolicy = (config: object = {}): Policy => ({
  config: configSchema.parse(config),
  deviations: [],
  guidelines: [],
  ruleFiles: [],
});

/** `--fail-on` is kept out of the policy, since a review is the same whatever it then fails on. */
export const failOnOf = ({ config }: Policy, flag?: Config["failOn"]) => flag ?? config.failOn;

/** `files` must be a version that the change under review cannot have written: see `Change.policyFiles`. */
export async function loadPolicy(files: Files, localGuidelines?: string): Promise<Policy> {
  const paths = await files.list();
  // A file that is there but gives no text must not pass for one that says nothing.
  async function read(path: string): Promise<string> {
    const text = await files.read(path);
    // A snapshot puts this sign where it met bytes that it could not decode.
    if (text?.includes("\uFFFD")) throw notUtf8(path);
    if (text !== undefined || !paths.includes(path)) return text ?? "";
    const causes = "it is a link, is over the size limit, is not UTF-8 text, or is missing from this partial clone";
    throw new InputError(`cannot read ${path}: ${causes}`);
  }
  const isLinked = paths.includes(ownGuidance) && (await files.linkTarget?.(ownGuidance)) !== undefined;
  const [configText, deviationsText, guidance] = await Promise.all([
    read(configPath),
    read(deviationsPath),
    loadGuidance(files, paths),
    // Other guidance, and what a link leads to, is written for other readers too, so a fault in it earns only a note.
    isLinked || read(ownGuidance),
  ]);
  const config = parseSettings(configSchema, configText, configPath);
  const local = localGuidelines?.trim() ? [{ text: localGuidelines.trim() }] : [];
  return {
    ...guidance,
    config,
    deviations: deviationsText.trim() ? parseSettings(deviationsSchema, deviationsText, deviationsPath).deviations : [],
    guidelines: [...config.guidelines, ...local, ...guidance.guidelines],
    ruleFiles: await Promise.all(paths.filter(isRuleFile).map(async (path) => ({ path, text: await read(path) }))),
  };
}
