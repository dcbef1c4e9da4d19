import { parse as parseToml, TomlError } from "smol-toml";
import type { Change } from "../../repo/index.js";
import { changedFile } from "../changed-code.js";
import { jsonErrors } from "../data-formats.js";
import type { Fault } from "../syntax/code-faults.js";
import { atLine, faultAt, isExcused, jsonFault, syntaxErrors, yamlFault } from "../syntax/syntax-errors.js";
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

function faultIn(path: string, text = ""): Fault | undefined {
  if (/(\.toml|(Cargo|uv|poetry)\.lock)$/.test(path)) return tomlFault(text);
  // Package managers take neither comments nor trailing commas.
  if (/(\.json|composer\.lock)$/.test(path))
    return atLine(text, jsonErrors(text, { disallowComments: true, allowEmptyContent: true })[0]);
  // Yarn 1 has a format of its own.
  return path.endsWith(".yaml") || text.includes("\n__metadata:") ? atLine(text, yamlFault(text)) : undefined;
}

/** A manifest or lock file that its package manager can no longer read, unless the syntax check says so already. */
export async function unparsable(change: Change, path: string): Promise<Hit[]> {
  const file = changedFile(change, path);
  const text = file && (await change.head.read(path));
  if (!text) return [];
  const fault = faultIn(path, text);
  if (!fault || isExcused(path, text, fault.line) || faultIn(path, await change.base.read(file.oldPath))) return [];
  if (file.role === "source" && path.endsWith(".json") && jsonFault(text, path)) return [];
  return [{ ...faultAt(path, fault), rule: syntaxErrors.rule }];
}
