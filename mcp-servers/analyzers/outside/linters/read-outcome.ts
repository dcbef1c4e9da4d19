import type { Outcome } from "../../../sandbox/program.js";
import { parseReport } from "../reports/parse.js";
import type { Report } from "../reports/types.js";

/** The report that a tool printed. Tools exit non-zero both on findings and on failure, so the report decides. */
export function reportFrom({ exitCode, stdout, stderr, stopped }: Outcome): Report {
  if (stopped) throw new Error(`it ${stopped}`);
  const printed = [stdout, stderr].filter((text) => text.trim());
  if (exitCode === 0 && printed.length === 0) return { diagnostics: [], failures: [] };
  for (const text of printed) {
    try {
      const report = parseReport({ name: "output", text });
      if (exitCode === 0 || report.diagnostics.length || report.failures.length) return report;
    } catch {
      // The other stream may hold it.
    }
  }
  const said = printed.at(-1)?.trim().split("\n")[0];
  throw new Error(`it exited with ${exitCode} and no readable findings${said ? ` (${said})` : ""}`);
}
