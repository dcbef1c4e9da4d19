import { type Finding, ruleIdOf, type Span } from "../../../policies/index.js";
import { encodePath, groupBy } from "../../../util/index.js";
import type { Review } from "../../review/types.js";
import { inert } from "../inert.js";
import { patchOf } from "../patch.js";
import { findingsWithGaps, gapsIn, levelOf, messageFor, relatedTo } from "./entries.js";

const levels = ["error", "warning", "note"];
/** GitHub ranks security alerts by this score. */
const securityScores = { critical: "9.5", high: "8.0", medium: "5.5", low: "2.0" };

const artifactOf = (path: string) => ({
  uri: encodePath(path),
  uriBaseId: "%SRCROOT%",
});

const locationOf = ({ path, fromLine, toLine }: Span) => ({
  physicalLocation: { artifactLocation: artifactOf(path), region: { startLine: fromLine, endLine: toLine } },
});

/** In SARIF's plain text, brackets can make a link, and braces a place for an argument. */
const messageOf = (text: string) => ({
  text: text.replace(/\[([^[\]]*)\](?=\()/g, "\\[$1\\]").replace(/[{}]/g, "$&$&"),
  arguments: [],
});

/** SARIF 2.1.0. Waived findings are left out, since GitHub shows a suppressed result as an open alert. */
export function toSarif(review: Review): string {
  const findings = findingsWithGaps(review);
  const rules = [...groupBy(findings, idOf)].map(([id, own]) => ruleOf(id, own));
  const notifications = gapsIn(review).map(({ path, text }) => ({
    level: "error",
    message: messageOf(text),
    locations: path ? [{ physicalLocation: { artifactLocation: artifactOf(path) } }] : undefined,
  }));
  const { status, verdict, provenance } = review;
  const run = {
    tool: { driver: { name: "Proofmark", version: provenance.version, rules } },
    invocations: [{ executionSuccessful: status === "complete", toolExecutionNotifications: notifications }],
    results: findings.map(resultOf),
    properties: { status, verdict, provenance },
  };
  const log = { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
  return JSON.stringify(log, null, 2);
}

/** GitHub takes a security alert's severity from its rule, so the model's get a rule for each severity. */
const idOf = (finding: Finding) =>
  ruleIdOf(finding) + (!finding.ruleId && finding.category === "security" ? `/${finding.severity}` : "");

/** GitHub shows these texts on every alert of the rule, so they may say only what all its findings share. */
function ruleOf(id: string, findings: [Finding, ...Finding[]]) {
  const [{ ruleId, category, severity, helpUrl }] = findings;
  const shared = (key: "title" | "why" | "fix") => {
    const [text, ...others] = new Set(findings.map((finding) => finding[key]));
    return ruleId && text && !others.length ? inert(text) : undefined;
  };
  const name =
    shared("title") ?? (ruleId ? `A finding of the rule ${inert(id)}` : `A ${category} finding by the model`);
  return {
    id,
    shortDescription: { text: name.slice(0, 1024) },
    fullDescription: { text: (shared("why") ?? name).slice(0, 1024) },
    help: { text: shared("fix") ?? "The alert's message says what is wrong and how to fix it." },
    helpUri: helpUrl && URL.canParse(helpUrl) ? new URL(helpUrl).href : undefined,
    properties: {
      tags: [category],
      "security-severity": category === "security" ? securityScores[severity] : undefined,
    },
  };
}

/** The whole fix, with its replacements grouped by file. */
function fixOf(finding: Finding) {
  const all = patchOf(finding);
  if (!all.length) return undefined;
  const artifactChanges = [...groupBy(all, ({ path }) => path)].map(([path, edits]) => ({
    artifactLocation: artifactOf(path),
    replacements: edits.map(({ fromLine, toLine, replacement }) => ({
      deletedRegion: { startLine: fromLine, startColumn: 1, endLine: toLine + 1, endColumn: 1 },
      insertedContent: { text: replacement && `${replacement}\n` },
    })),
  }));
  return [{ artifactChanges }];
}

function resultOf(finding: Finding) {
  const { fingerprint, severity, category, confidence, source, reanalyzed } = finding;
  return {
    ruleId: idOf(finding),
    level: levels[levelOf(severity)],
    message: messageOf(messageFor(finding)),
    locations: [locationOf(finding)],
    relatedLocations: relatedTo(finding).map((span, index) => ({ id: index + 1, ...locationOf(span) })),
    // GitHub follows an alert from commit to commit by the second alone.
    partialFingerprints: { "proofmark/v1": fingerprint, primaryLocationLineHash: `${fingerprint}:1` },
    fixes: fixOf(finding),
    properties: { severity, category, confidence, source, reanalyzed },
  };
}
