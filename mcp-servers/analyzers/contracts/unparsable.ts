import { parse as parseToml, TomlError } from "smol-toml";
import { type Change, changedFile, pathOn, type Side } from "../../repo/index.js";
import { isYamlYarnLock, jsonErrors } from "../data-formats.js";
import type { Fault } from "../syntax/code-faults.js";
import { atLine, faultAt, isFaultyData, newFault, syntaxErrors, yamlFault } from "../syntax/syntax-errors.js";
import type { Hit } from "../types.js";

function tomlFault(text: string): Fault | undefined {
  try {
    parseToml(text, { integersAsBigInt: "asNeeded" });
    return undefined;
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    return { line: error.line, cause: error.message.replace(/^Invalid TOML document: |\n.*/gs, "") };
  }
}

const faultInYaml = (text: string) => atLine(text, yamlFault(text));

const faultIn = {
  toml: tomlFault,
  // Package managers take neither comments nor trailing commas.
  json: (text: string) => atLine(text, jsonErrors(text, { disallowComments: true, allowEmptyContent: true })[0]),
  yaml: faultInYaml,
  yarn: (text: string) => (isYamlYarnLock(text) ? faultInYaml(text) : undefined),
  lines: () => undefined,
};
type Syntax = keyof typeof faultIn;

const manifestSyntax = (path: string): Syntax =>
  path.endsWith(".toml") ? "toml" : path.endsWith(".json") ? "json" : "lines";

/** A manifest or lock file that its package manager can no longer read, unless the syntax check says so already. */
export async function unparsable(change: Change, path: string, syntax = manifestSyntax(path)): Promise<Hit[]> {
  const file = changedFile(change, path);
  const text = file && (await change.head.read(path));
  if (!text) return [];
  const read = async (side: Side) => faultIn[syntax]((await change[side].read(pathOn(file, side))) ?? "");
  const fault = await newFault(file, change, read);
  if (!fault || isFaultyData(file, text)) return [];
  return [{ ...faultAt(path, fault), rule: syntaxErrors.rule }];
}
