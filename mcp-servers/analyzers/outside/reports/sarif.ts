import { z } from "zod";
import { categories, severities } from "../../../../policies/index.js";
import { type Diagnostic, positive, type Report, severityOf, stepAt } from "./types.js";

const optional = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).partial();
const text = z.string().nullable();
const number = z.number().nullable();
const message = optional({ text, markdown: text, id: text, arguments: z.array(z.coerce.string()) });
const artifact = optional({ uri: text, uriBaseId: text, index: number });
const region = optional({
  startLine: number,
  endLine: number,
  endColumn: number,
  charOffset: number,
  byteOffset: number,
});
const location = optional({ physicalLocation: optional({ artifactLocation: artifact, region }) });
const properties = z.record(z.string(), z.unknown());
const rule = optional({
  id: text,
  shortDescription: message,
  fullDescription: message,
  help: message,
  messageStrings: z.record(z.string(), message),
  defaultConfiguration: optional({ level: text }),
  properties,
});
const component = optional({ name: text, rules: z.array(rule), globalMessageStrings: z.record(z.string(), message) });
const result = optional({
  ruleId: text,
  ruleIndex: number,
  rule: optional({ id: text, index: number, toolComponent: optional({ index: number }) }),
  level: text,
  kind: text,
  baselineState: text,
  message,
  locations: z.array(location).nullable(),
  relatedLocations: z.array(location),
  codeFlows: z.array(optional({ threadFlows: z.array(optional({ locations: z.array(optional({ location })) })) })),
  suppressions: z.array(optional({ status: text })).nullable(),
  properties,
});
const notifications = z.array(optional({ level: text, message, locations: z.array(location) }));
const run = optional({
  tool: optional({ driver: component, extensions: z.array(component) }),
  originalUriBaseIds: z.record(z.string(), artifact),
  artifacts: z.array(optional({ location: artifact })),
  invocations: z.array(
    optional({
      executionSuccessful: z.boolean(),
      toolExecutionNotifications: notifications,
      toolConfigurationNotifications: notifications,
    }),
  ),
  results: z.array(result).nullable(),
});
const log = z.object({ version: z.literal("2.1.0", "only SARIF 2.1.0 is read"), runs: z.array(run).nullable() });
type Run = z.output<typeof run>;
type Result = z.output<typeof result>;

export function readSarif(json: unknown): Report {
  const runs = log.parse(json).runs ?? [];
  const isProblem = ({ kind, baselineState }: Result) =>
    kind !== "pass" && kind !== "notApplicable" && baselineState !== "absent";
  return {
    diagnostics: runs.flatMap((run) => (run.results ?? []).filter(isProblem).map((each) => diagnosticOf(each, run))),
    failures: runs.length ? runs.flatMap(failuresOf) : [{ cause: "it holds no run" }],
  };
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

function diagnosticOf(result: Result, run: Run): Diagnostic {
  const { driver, extensions = [] } = run.tool ?? {};
  const owner = extensions[result.rule?.toolComponent?.index ?? -1] ?? driver;
  const id = result.ruleId ?? result.rule?.id;
  const rule =
    owner?.rules?.[result.ruleIndex ?? result.rule?.index ?? -1] ??
    [owner, ...extensions].flatMap((each) => each?.rules ?? []).find((each) => each.id === id);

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
    ruleId: id ?? rule?.id ?? driver?.name ?? "sarif",
    message: filled.replace(/\[([^[\]]+)\]\(\d+\)/g, "$1"),
    severity: score > 0 ? (severities[[9, 7, 4, 0].findIndex((floor) => score >= floor)] ?? "low") : severityOf(level),
    path: pathOf(artifactLocation, run),
    fromLine,
    // The end column is exclusive: column 1 takes nothing from its line.
    toLine: fromLine && Math.max(fromLine, (region?.endLine ?? 0) - (region?.endColumn === 1 ? 1 : 0)),
    offset: [region?.charOffset, region?.byteOffset].find((at): at is number => (at ?? -1) >= 0),
    related: [...others, ...(result.relatedLocations ?? []), ...steps].flatMap((step) =>
      stepAt(pathOf(step?.physicalLocation?.artifactLocation, run), step?.physicalLocation?.region?.startLine),
    ),
    category: score > 0 ? "security" : categories.find((category) => tags.includes(category)),
    cwe: positive(/cwe-(\d+)/.exec(tags)?.[1]),
    rule: { title: rule?.shortDescription?.text ?? undefined, ...explanation(rule) },
    isNew: result.baselineState === "new",
    suppressed: Boolean(
      result.suppressions?.length && result.suppressions.every(({ status }) => (status ?? "accepted") === "accepted"),
    ),
  };
}

/** Some tools put a whole manual page here. Its first paragraph of prose, or the one that says why, is the gist. */
function explanation(described: z.output<typeof rule> | undefined) {
  const gist = (page: string | null | undefined) =>
    (page?.split(/^#+ Why.*$/m)[1] ?? page)
      ?.replace(/^#.*$/gm, "")
      .trim()
      .split(/\n\s*\n/)[0];
  const [rationale, help] = [gist(described?.fullDescription?.text), gist(described?.help?.text)];
  return { rationale, remedy: help === rationale || help === described?.shortDescription?.text ? undefined : help };
}

function pathOf(named: z.output<typeof artifact> | undefined, run: Run): string | undefined {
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
