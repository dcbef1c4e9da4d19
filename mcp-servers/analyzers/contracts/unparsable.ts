import { type ParseError, parse as parseJson } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { jsonCause, lineSpan } from "../../../policies/index.js";
import { lineAt } from "../../../util/index.js";
import type { Change } from "../../repo/index.js";
import { refuseDeepJson } from "../json.js";
import type { Fault } from "../syntax/code-faults.js";
import { isExcused, jsonFault, syntaxErrors, yamlFault } from "../syntax/syntax-errors.js";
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

/** Package managers take neither comments nor trailing commas. */
function strictJsonFault(text: string) {
  refuseDeepJson(text);
  const errors: ParseError[] = [];
  parseJson(text, errors, { disallowComments: true, allowEmptyContent: true });
  return errors[0] && { offset: errors[0].offset, cause: jsonCause(errors[0]) };
}

function faultIn(path: string, text = ""): Fault | undefined {
  if (/(\.toml|(Cargo|uv|poetry)\.lock)$/.test(path)) return tomlFault(text);
  const isJson = /(\.json|composer\.lock)$/.test(path);
  // Yarn 1 has a format of its own.
  const isYaml = path.endsWith(".yaml") || text.includes("\n__metadata:");
  const found = isJson ? strictJsonFault(text) : isYaml ? yamlFault(text) : undefined;
  return found && { line: lineAt(text.trimEnd(), found.offset), cause: found.cause };
}

/** A manifest or lock file that its package manager can no longer read, unless the syntax check says so already. */
export async function unparsable(change: Change, path: string): Promise<Hit[]> {
  const file = change.files.find((each) => each.path === path);
  const text = file && (await change.head.read(path));
  if (!text) return [];
  const fault = faultIn(path, text);
  if (!fault || isExcused(path, text, fault.line) || faultIn(path, await change.base.read(file.oldPath))) return [];
  if (file.role === "source" && path.endsWith(".json") && jsonFault(text, path)) return [];
  return [{ ...lineSpan(path, fault.line), rule: syntaxErrors.rule, title: `The file does not parse: ${fault.cause}` }];
}
