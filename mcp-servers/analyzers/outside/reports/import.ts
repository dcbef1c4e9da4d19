import { someOf } from "../../../../util/index.js";
import { isTouched, touchedLines, touchesFile } from "../../changed-code.js";
import { combined } from "../../results.js";
import type { CheckContext, CheckResult } from "../../types.js";
import { hitMaker, toolText } from "../to-hit.js";
import { fixReader } from "./fixes.js";
import { isUnparsed } from "./grades.js";
import { originOf } from "./origin.js";
import { parseReport } from "./parse.js";
import { type Placed, placeReport } from "./place.js";

/** A report describes head alone, so the diff decides what is new. No diagnostic is dropped. */
export async function importReports({ reports = [], change, operator }: CheckContext): Promise<CheckResult> {
  const parsed = reports.map((file) => ({ name: file.name, report: parseReport(file) }));
  const toHit = hitMaker(operator);
  const withFix = fixReader(change);

  const isChanged = (path: string) => touchesFile(change, path);
  const result = combined();

  for (const { name, report } of parsed) {
    const { placed, failures } = await placeReport(report, change.head, originOf(name, change));
    for (const { cause, path, candidates } of failures) {
      const elsewhere = candidates.length > 0 && !candidates.some(isChanged);
      const text = `The run behind ${name} failed${path ? ` on ${toolText(path)}` : ""}: ${toolText(cause)}`;
      result[elsewhere ? "notes" : "failures"].push(text);
    }

    const unread = new Set<Placed>();
    for (const each of placed) {
      const { diagnostic, wholeFile, path } = each;
      // A remark on a whole file goes where the author was working.
      const line = wholeFile ? touchedLines(change, path)[0] : undefined;
      const hit = toHit({ ...each, path: path || name, ...(line && { fromLine: line, toLine: line }) });
      const concerned = diagnostic.isNew || [hit, ...each.evidence].some((span) => isTouched(span, change));
      if (concerned && each.code !== undefined && !diagnostic.suppressed)
        result.hits.push(await withFix(hit, diagnostic.fix));
      else {
        result.preExisting.push(hit);
        if (isUnparsed(diagnostic) && isChanged(path)) unread.add(each);
      }
    }

    const tell = (list: string[], what: string, isSuch: (each: Placed) => boolean) => {
      const places = placed
        .filter(isSuch)
        .map(({ path, fromLine, diagnostic }) =>
          path ? `${toolText(path)}:${fromLine}` : toolText(diagnostic.message),
        );
      if (places.length) list.push(`${name} ${what}: ${someOf(places, 1)}.`);
    };
    tell(result.failures, "could not parse a changed file", (each) => unread.has(each));
    const lost = (each: Placed) => each.code === undefined && each.candidates.some(isChanged);
    tell(result.failures, "names a path that fits several files", (each) => lost(each) && each.candidates.length > 1);
    tell(result.failures, "is not about this version, which lacks a line", (each) => lost(each) && !each.candidates[1]);
    // When nothing fits, it is another project's report. A bare diff has too few files to tell.
    const foreign = !change.partial && placed.every(({ candidates }) => !candidates.length);
    tell(foreign ? result.failures : result.notes, "has findings in no file here", (each) => !each.candidates.length);
    const silenced = (each: Placed) => Boolean(each.diagnostic.suppressed) && isTouched(each, change);
    tell(result.notes, "has findings on changed lines that the analyzer was told to suppress", silenced);
  }
  return result;
}
