import { createRequire } from "node:module";
import { z } from "zod";
import { InputError, messageOf, notUtf8Cause, sizeText } from "../../../../util/index.js";
import { issueText } from "../../../../util/issues.js";
import { limits } from "../../../repo/limits.js";
import { readCoverity } from "./coverity.js";
import { isCppcheck, readCppcheck } from "./cppcheck.js";
import { readEslint } from "./eslint.js";
import { regraded } from "./grades.js";
import { readLines } from "./lines.js";
import { readRdjson } from "./rdjson.js";
import { readRuff } from "./ruff.js";
import { readSarif } from "./sarif.js";
import { type Diagnostic, type Report, unreadAsFailures } from "./types.js";
import { children, readCheckstyle } from "./xml.js";

const deepest = 100;
const tooDeep = `it is nested more than ${deepest} levels deep`;
const unknown =
  "it is not SARIF, the JSON of ESLint, Ruff or Coverity, cppcheck or Checkstyle XML, rdjson, or lines of file:line: message";

/** With this code, Ruff and Flake8 say that they could not read a file. */
const isUnread = ({ ruleId }: Diagnostic) => ruleId === "E902";

/** Recognises the format from the content. What cannot be read is an `InputError`, never an empty report. */
export function parseReport({ name, text }: { name: string; text: string }): Report {
  try {
    // `trim` also takes off a byte order mark.
    const body = text.trim();
    if (!body) throw new Error("it is empty, as after a failed run (cppcheck writes its XML to standard error)");
    if (body.length > limits.reportBytes) throw new Error(`it is larger than ${sizeText(limits.reportBytes)}`);
    if (body.includes("\0")) throw new Error(notUtf8Cause);
    const read = body.startsWith("<") ? readXml : /^(\{|\[\s*([{\]]|$))/.test(body) ? readJson : readLines;
    const report = read(body);
    if (!report) throw new Error(unknown);
    const { diagnostics, failures } = unreadAsFailures(report, isUnread);
    return { ...report, diagnostics: diagnostics.map(regraded), failures };
  } catch (error) {
    throw new InputError(`cannot read the report ${name}: ${causeOf(error)}`);
  }
}

function causeOf(error: unknown): string | undefined {
  // The XML parser recurses, and runs out of stack thousands of levels past the limit.
  if (error instanceof RangeError) return tooDeep;
  const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
  return issue ? issueText(issue) : messageOf(error).split("\n")[0];
}

function checkDepth<Node>(root: Node, childrenOf: (node: Node) => Node[], depth = 1): void {
  if (depth > deepest) throw new Error(tooDeep);
  for (const child of childrenOf(root)) checkDepth(child, childrenOf, depth + 1);
}

function readXml(text: string): Report | undefined {
  const { parseXml } = createRequire(import.meta.url)("@rgrove/parse-xml") as typeof import("@rgrove/parse-xml");
  const { root } = parseXml(text);
  if (!root) return undefined;
  checkDepth(root, children);
  if (isCppcheck(root)) return readCppcheck(root);
  return root.name === "checkstyle" ? readCheckstyle(root) : undefined;
}

function readJson(text: string): Report | undefined {
  const isJsonLines = /^\{.*\}\s*\n\s*\{/.test(text);
  const json: object = isJsonLines
    ? text.split("\n").flatMap((line) => (line.trim() ? JSON.parse(line) : []))
    : JSON.parse(text);
  checkDepth(json, (node) => Object.values(node).filter((value) => value && typeof value === "object"));
  if ("runs" in json) return readSarif(json);
  if ("issues" in json) return readCoverity(json);
  if ("results" in json && "metadata" in json) return readEslint(json);
  // Protocol buffers leave an empty list out.
  if ("diagnostics" in json || /^(severity,)?source$/.test(Object.keys(json).sort().join())) return readRdjson(json);

  const items = [json].flat();
  const [first = { filePath: "" }] = items;
  if ("filePath" in first) return readEslint({ results: items });
  if ("filename" in first && "end_location" in first) return readRuff(items);
  return isJsonLines || ("message" in json && "location" in json) ? readRdjson({ diagnostics: items }) : undefined;
}
