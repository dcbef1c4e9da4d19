import { createRequire } from "node:module";
import { z } from "zod";
import { InputError, messageOf } from "../../../../policies/index.js";
import { readCoverity } from "./coverity.js";
import { readRdjson } from "./rdjson.js";
import { readSarif } from "./sarif.js";
import type { Report } from "./types.js";
import { readCheckstyle, readCppcheck } from "./xml.js";

const maxMegabytes = 200;
const unknown = "it is not SARIF, Coverity JSON, cppcheck XML, Checkstyle XML or rdjson";

/** Recognises the format from the content. What cannot be read is an `InputError`, never an empty report. */
export function parseReport({ name, text }: { name: string; text: string }): Report {
  try {
    // `trim` also takes off a byte order mark.
    const body = text.trim();
    if (!body) throw new Error("it is empty, as after a failed run (cppcheck writes its XML to standard error)");
    if (body.length > maxMegabytes * 1e6) throw new Error(`it is larger than ${maxMegabytes} MB`);
    if (body.includes("\0")) throw new Error("it is binary or UTF-16; save it as UTF-8");
    if (body.startsWith("<")) return readXml(body);
    if (body.startsWith("{")) return readJson(body);
    throw new Error(unknown);
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
    const cause = issue ? `${z.core.toDotPath(issue.path)}: ${issue.message}` : messageOf(error).split("\n")[0];
    throw new InputError(`cannot read the report ${name}: ${cause}`);
  }
}

function readXml(text: string): Report {
  const { parseXml } = createRequire(import.meta.url)("@rgrove/parse-xml") as typeof import("@rgrove/parse-xml");
  const { root } = parseXml(text);
  const fromCppcheck = root?.children.every((node) => !("name" in node) || /^(cppcheck|errors?)$/.test(`${node.name}`));
  if (root?.name === "results" && fromCppcheck) return readCppcheck(root);
  if (root?.name === "checkstyle") return readCheckstyle(root);
  throw new Error(unknown);
}

function readJson(text: string): Report {
  const isJsonLines = /^\{.*\}\s*\n\s*\{/.test(text);
  const json = isJsonLines
    ? { diagnostics: text.split(/\s*\n\s*/).map((line) => JSON.parse(line)) }
    : (JSON.parse(text) as Record<string, unknown>);
  if ("runs" in json) return readSarif(json);
  if ("issues" in json) return readCoverity(json);
  if ("message" in json && "location" in json) return readRdjson({ diagnostics: [json] });
  // Protocol buffers leave an empty list out.
  if ("diagnostics" in json || /^source(,severity)?$/.test(Object.keys(json).join())) return readRdjson(json);
  throw new Error(unknown);
}
