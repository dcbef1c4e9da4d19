import { z } from "zod";
import { categories, severities } from "../../../../policies/index.js";
import { isTool, toolNames } from "../programs.js";
import { mendCppcheckSarif } from "./cppcheck.js";
import {
  type Diagnostic,
  lastLine,
  optional,
  positive,
  type Report,
  severityOf,
  stepAt,
  type TextEdit,
  unitOf,
} from "./types.js";

const text = z.string();
const number = z.number();
const message = optional({ text, markdown: text, id: text, arguments: z.array(z.coerce.string()) });
const artifact = optional({ uri: text, uriBaseId: text, index: number });
const region = optional({
  startLine: number,
  startColumn: number,
  endLine: number,
  endColumn: number,
  charOffset: number,
  charLength: number,
  byteOffset: number,
});
const location = optional({ physicalLocation: optional({ artifactLocation: artifact, region }) });
const properties = z.record(z.string(), z.unknown());
const rule = optional({
  id: text,
  shortDescription: message,
  fullDescription: message,
  help: message,
  helpUri: text,
  messageStrings: z.record(z.string(), message),
  defaultConfiguration: optional({ level: text }),
  properties,
});
const component = optional({ name: text, rules: z.array(rule), globalMessageStrings: z.record(z.string(), message) });
const replacement = optional({ deletedRegion: region, insertedContent: optional({ text }) });
const fix = optional({
  description: message,
  artifactChanges: z.array(optional({ artifactLocation: artifact, replacements: z.array(replacement) })),
});
const result = optional({
  ruleId: text,
  ruleIndex: number,
  rule: optional({ id: text, index: number, toolComponent: optional({ index: number }) }),
  level: text,
  kind: text,
  baselineState: text,
  message,
  locations: z.array(location),
  relatedLocations: z.array(location),
  codeFlows: z.array(optional({ threadFlows: z.array(optional({ locations: z.array(optional({ location })) })) })),
  fixes: z.array(fix),
  suppressions: z.array(optional({ status: text })),
  properties,
});
const notifications = z.array(optional({ level: text, message, locations: z.array(location) }));
const run = optional({
  tool: optional({ driver: component, extensions: z.array(component) }),
  columnKind: text,
  originalUriBaseIds: z.record(z.string(), artifact),
  artifacts: z.array(optional({ location: artifact })),
  invocations: z.array(
    optional({
      executionSuccessful: z.boolean(),
      toolExecutionNotifications: notifications,
      toolConfigurationNotifications: notifications,
    }),
  ),
  results: z.array(result),
});
const log = z.object({ version: z.literal("2.1.0", "only SARIF 2.1.0 is read"), runs: z.array(run).nullable() });
type Run = z.output<typeof run>;
type Result = z.output<typeof result>;
type Artifact = z.output<typeof artifact>;
type Rule = z.output<typeof rule>;

export function readSarif(json: unknown): Report {
  const reports = (log.parse(json).runs ?? []).map(readRun);
  return {
    diagnostics: reports.flatMap(({ diagnostics }) => diagnostics),
    failures: reports.length ? reports.flatMap(({ failures }) => failures) : [{ cause: "it holds no run" }],
  };
}

function readRun(run: Run): Report {
  const isProblem = ({ kind, baselineState }: Result) =>
    kind !== "pass" && kind !== "notApplicable" && baselineState !== "absent";
  const components = [run.tool?.driver, ...(run.tool?.extensions ?? [])];
  const rules = new Map(components.flatMap((each) => each?.rules ?? []).map((each) => [each.id, each]));
  const diagnostics = (run.results ?? []).filter(isProblem).map((each) => diagnosticOf(each, run, rules));
  const report = { diagnostics, failures: failuresOf(run) };
  return isTool(run.tool?.driver?.name, toolNames.cppcheck) ? mendCppcheckSarif(report) : report;
}

function failuresOf(run: Run): Report["failures"] {
  const invocations = run.invocations ?? [];
  const errors = invocations
    .flatMap((each) => [...(each.toolExecutionNotifications ?? []), ...(each.toolConfigurationNotifications ?? [])])
    .filter(({ level }) => level === "error")
    .map(({ message, locations }) => ({
      cause: message?.text ?? "the tool reported an error",
      path: pathOf(locations?.[0]?.physicalLocation?.artifactLocation, run),
    }));
  const failed = !run.results || invocations.some((each) => each.executionSuccessful === false);
  return failed ? [{ cause: errors[0]?.cause ?? "the tool did not finish" }] : errors;
}

function diagnosticOf(result: Result, run: Run, rules: Map<Rule["id"], Rule>): Diagnostic {
  const { driver, extensions } = run.tool ?? {};
  const owner = extensions?.[result.rule?.toolComponent?.index ?? -1] ?? driver;
  const id = result.ruleId ?? result.rule?.id;
  // An index may count in an extension that is named by other means. The id may add a part to its rule's: `R1/md5`.
  const indexed = owner?.rules?.[result.ruleIndex ?? result.rule?.index ?? -1];
  const rule = !id || `${id}/`.startsWith(`${indexed?.id}/`) ? indexed : (rules.get(id) ?? indexed);

  const { text, markdown, id: key, arguments: values } = result.message ?? {};
  const stored = key ? (rule?.messageStrings?.[key] ?? owner?.globalMessageStrings?.[key]) : undefined;
  const template = text ?? stored?.text ?? markdown ?? rule?.shortDescription?.text ?? "";
  // Many tools leave braces unescaped in a message that takes no arguments.
  const filled =
    values || stored
      ? template.replace(/\{\{|\}\}|\{(\d+)\}/g, (all, at) => (at ? (values?.[at] ?? all) : all.charAt(0)))
      : template;

  const [first, ...others] = result.locations ?? [];
  const { artifactLocation, region } = first?.physicalLocation ?? {};
  const fromLine = positive(region?.startLine);
  const steps = (result.codeFlows ?? [])
    .flatMap((flow) => flow.threadFlows ?? [])
    .flatMap((thread) => thread.locations?.map((step) => step.location) ?? []);
  const extra = { ...rule?.properties, ...result.properties };
  const tags = String(extra.tags ?? "").toLowerCase();
  const score = Number(extra["security-severity"]);
  const level = result.level ?? (result.kind && result.kind !== "fail" ? "none" : rule?.defaultConfiguration?.level);
  return {
    tool: driver?.name ?? undefined,
    ruleId: id ?? rule?.id ?? driver?.name ?? "sarif",
    message: filled.replace(/\[([^[\]]+)\]\(\d+\)/g, "$1"),
    severity: score > 0 ? (severities[[9, 7, 4, 0].findIndex((floor) => score >= floor)] ?? "low") : severityOf(level),
    path: pathOf(artifactLocation, run),
    fromLine,
    toLine: lastLine(fromLine, region?.endLine, region?.endColumn),
    charOffset: offset(region?.charOffset),
    byteOffset: offset(region?.byteOffset),
    related: [...others, ...(result.relatedLocations ?? []), ...steps].flatMap((step) =>
      stepAt(pathOf(step?.physicalLocation?.artifactLocation, run), step?.physicalLocation?.region?.startLine),
    ),
    category: score > 0 ? "security" : categories.find((category) => tags.includes(category)),
    cwe: positive(/cwe-(\d+)/.exec(tags)?.[1]),
    rule: { title: rule?.shortDescription?.text ?? undefined, ...explanation(rule) },
    helpUrl: rule?.helpUri ?? undefined,
    fix: fixOf(result, pathOf(artifactLocation, run), run),
    isNew: result.baselineState === "new",
    suppressed: Boolean(
      result.suppressions?.length && result.suppressions.every(({ status }) => (status ?? "accepted") === "accepted"),
    ),
  };
}

/** The first of the tool's alternatives, where it keeps to the result's own file. */
function fixOf({ fixes }: Result, path: string | undefined, run: Run): Diagnostic["fix"] {
  const { description, artifactChanges } = fixes?.[0] ?? {};
  const unit = run.columnKind === "unicodeCodePoints" ? "character" : unitOf(run.tool?.driver?.name, "utf-16");
  const editOf = ({ deletedRegion, insertedContent }: z.output<typeof replacement>): TextEdit => {
    const { startLine: line, startColumn, endLine, endColumn, charOffset, charLength } = deletedRegion ?? {};
    const text = insertedContent?.text ?? "";
    if (!line) return { start: charOffset ?? -1, end: (charOffset ?? -1) + (charLength ?? 0), text };
    const end = { line: endLine ?? line, column: endColumn ?? Infinity, unit } as const;
    return { start: { line, column: startColumn ?? 1, unit }, end, text };
  };
  const isOwn = artifactChanges?.every((each) => pathOf(each.artifactLocation, run) === path);
  const edits = isOwn ? artifactChanges?.flatMap((each) => each.replacements ?? []).map(editOf) : undefined;
  return { words: description?.text ?? undefined, edits };
}

/** -1 stands for none. */
const offset = (at?: number | null) => (typeof at === "number" && at >= 0 ? at : undefined);

/** Some tools put a whole manual page here. Its first paragraph, or the one that says why, is enough. */
function explanation(described?: Rule) {
  const summaryOf = (page: string | null | undefined) =>
    (page?.split(/^#+ Why.*$/m)[1] ?? page)
      ?.replace(/^#.*$/gm, "")
      .trim()
      .split(/\n\s*\n/)[0];
  const [rationale, help] = [summaryOf(described?.fullDescription?.text), summaryOf(described?.help?.text)];
  return { rationale, remedy: help === rationale || help === described?.shortDescription?.text ? undefined : help };
}

function pathOf(named: Artifact | null | undefined, run: Run): string | undefined {
  let place = named?.uri ? named : run.artifacts?.[named?.index ?? -1]?.location;
  let uri = place?.uri;
  if (!uri) return undefined;
  const seen = new Set<string>();
  while (place?.uriBaseId && !seen.has(place.uriBaseId) && !/^(\/|[a-z]+:)/i.test(uri)) {
    seen.add(place.uriBaseId);
    place = run.originalUriBaseIds?.[place.uriBaseId];
    if (place?.uri) uri = `${place.uri.replace(/\/$/, "")}/${uri}`;
  }
  return uri;
}
