import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Diagnostic, DiagnosticSeverity, Range } from "vscode-languageserver";
import { gapRuleId, gapsIn, levelOf, messageFor } from "../../agent/report/exports/entries.js";
import { leftOutNote, oneLine, type Report } from "../../agent/report/index.js";
import { isCodeLeftOut } from "../../mcp-servers/repo/index.js";
import { type Evidence, type Finding, faultyPlaces, ruleIdOf } from "../../policies/index.js";
import { groupBy, someOf } from "../../util/index.js";
import type { Shown } from "./reviews.js";

export const source = "proofmark";

const levels = [DiagnosticSeverity.Error, DiagnosticSeverity.Warning, DiagnosticSeverity.Information];

export const uriOf = (root: string, path: string): string => pathToFileURL(join(root, path)).href;

/** Without the indentation. The protocol counts columns in UTF-16 units, as strings do. */
export function rangeOf({ fromLine, toLine, quote }: Evidence): Range {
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
export function placesOf(finding: Finding): Evidence[] {
  const { path, side } = finding;
  const [own, ...others] = faultyPlaces(finding);
  const first = own && !side ? own : { path, fromLine: 1, toLine: 1, quote: "" };
  return [first, ...others];
}

function diagnosticOf(finding: Finding, place: Evidence, root: string): Diagnostic {
  const { severity, helpUrl, fingerprint, evidence } = finding;
  const others = evidence.filter((each) => each !== place);
  const gist = ({ quote }: Evidence) => oneLine(quote).slice(0, 200);
  return {
    range: rangeOf(place),
    severity: levels[levelOf(severity)],
    source,
    code: ruleIdOf(finding),
    codeDescription: helpUrl ? { href: helpUrl } : undefined,
    message: messageFor(finding),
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

const mostGaps = 4;

/** Why a review's findings may not be all, with the first files that it could not read. */
export function troubleIn(review: Report): string | undefined {
  const gaps = gapsIn(review).map(({ path, text }) => (path ? `${path}: ${text}` : text));
  // Edited settings leave no code unread, and would put a warning on every file for as long as the branch lives.
  const code = review.scope?.leftOut.filter(isCodeLeftOut) ?? [];
  const leftOut = leftOutNote({ scope: { text: "", leftOut: code } });
  const parts = [someOf(gaps, mostGaps, ". "), leftOut];
  return parts.filter(Boolean).join(". ") || undefined;
}

/** So that a file without findings is not taken for a checked one. */
export const failureDiagnostic = (text: string): Diagnostic => ({
  range: Range.create(0, 0, 0, 0),
  severity: DiagnosticSeverity.Warning,
  source,
  code: gapRuleId,
  message: text,
});
