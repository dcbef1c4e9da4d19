import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Diagnostic, DiagnosticSeverity, Range } from "vscode-languageserver";
import { inert, oneLine } from "../../agent/report/index.js";
import { type Evidence, type Finding, ruleIdOf, type Severity } from "../../policies/index.js";
import { groupBy } from "../../util/index.js";
import type { Shown } from "./reviews.js";

export const source = "proofmark";

const levels: Record<Severity, DiagnosticSeverity> = {
  critical: DiagnosticSeverity.Error,
  high: DiagnosticSeverity.Error,
  medium: DiagnosticSeverity.Warning,
  low: DiagnosticSeverity.Information,
};

export const uriOf = (root: string, path: string): string => pathToFileURL(join(root, path)).href;

/** Without the indentation. The protocol counts columns in UTF-16 units, as strings do. */
function rangeOf({ fromLine, toLine, quote }: Evidence): Range {
  const lines = quote.split("\n");
  return Range.create(fromLine - 1, Math.max(0, quote.search(/[^ \t]/)), toLine - 1, lines.at(-1)?.length ?? 0);
}

/** The diagnostics of each file that has any, by its URI. */
export function diagnosticsOf({ findings }: Shown, root: string): Map<string, Diagnostic[]> {
  const placed = findings.flatMap((finding) => placesOf(finding).map((place) => ({ finding, place })));
  const byUri = [...groupBy(placed, ({ place }) => uriOf(root, place.path))];
  return new Map(
    byUri.map(([uri, some]) => [uri, some.map(({ finding, place }) => diagnosticOf(finding, place, root))]),
  );
}

/** Its own lines, and the others with the same fault. One on lines that the change removed stands at the top of its file. */
export function placesOf({ path, side, evidence: [own, ...others] }: Finding): Evidence[] {
  const first = own && !side ? own : { path, fromLine: 1, toLine: 1, quote: "" };
  return [first, ...others.filter(({ alike }) => alike)];
}

function diagnosticOf(finding: Finding, place: Evidence, root: string): Diagnostic {
  const { title, why, fix, severity, helpUrl, fingerprint, evidence } = finding;
  const others = evidence.filter((each) => each !== place);
  const gist = ({ quote }: Evidence) => oneLine(quote).slice(0, 200);
  return {
    range: rangeOf(place),
    severity: levels[severity],
    source,
    code: ruleIdOf(finding),
    codeDescription: helpUrl ? { href: helpUrl } : undefined,
    message: inert([oneLine(title), why, fix && `Fix: ${fix}`].filter(Boolean).join("\n")),
    relatedInformation: others.map((each) =>
      // Lines of the base are in no file that the editor could open.
      each.side
        ? {
            location: { uri: uriOf(root, place.path), range: rangeOf(place) },
            message: `Before, in ${oneLine(each.path)}: ${gist(each)}`,
          }
        : { location: { uri: uriOf(root, each.path), range: rangeOf(each) }, message: gist(each) },
    ),
    data: { fingerprint },
  };
}

/** So that a file without findings is not taken for a checked one. */
export const failureDiagnostic = (text: string): Diagnostic => ({
  range: Range.create(0, 0, 0, 0),
  severity: DiagnosticSeverity.Warning,
  source,
  code: "review-incomplete",
  message: text,
});
