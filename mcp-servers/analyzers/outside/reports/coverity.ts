import { z } from "zod";
import { optional, positive, type Report, severityOf, stepAt } from "./types.js";

const text = z.string().nullish();
const event = z.object({
  main: z.boolean().nullish(),
  remediation: z.boolean().nullish(),
  eventDescription: text,
  filePathname: text,
  strippedFilePathname: text,
  lineNumber: z.number().nullish(),
  get events() {
    return z.array(event).nullish();
  },
});
type Event = z.output<typeof event>;

const checker = optional({
  impact: z.string(),
  cweCategory: z.unknown(),
  issueKinds: z.array(z.string()),
  subcategoryShortDescription: z.string(),
  subcategoryLongDescription: z.string(),
});
const issue = z.object({
  checkerName: z.string(),
  mainEventFilePathname: text,
  strippedMainEventFilePathname: text,
  mainEventLineNumber: z.number().nullish(),
  events: z.array(event).nullish(),
  checkerProperties: checker.nullish(),
});

const flatten = (events: Event[] | null | undefined): Event[] =>
  (events ?? []).flatMap((each) => [each, ...flatten(each.events)]);

export function readCoverity(json: unknown): Report {
  const { issues, error } = z.object({ issues: z.array(issue).nullable(), error: z.unknown().optional() }).parse(json);
  return {
    diagnostics: (issues ?? []).map(({ checkerName, checkerProperties: checker, ...issue }) => {
      const events = flatten(issue.events);
      return {
        tool: "Coverity",
        ruleId: checkerName,
        message: events.find(({ main }) => main)?.eventDescription ?? checker?.subcategoryShortDescription ?? "",
        severity: severityOf(checker?.impact),
        path: issue.strippedMainEventFilePathname || issue.mainEventFilePathname || undefined,
        fromLine: positive(issue.mainEventLineNumber),
        related: events.flatMap((step) => stepAt(step.strippedFilePathname || step.filePathname, step.lineNumber)),
        category: checker?.issueKinds?.join() === "SECURITY" ? "security" : undefined,
        cwe: positive(checker?.cweCategory),
        rule: {
          title: checker?.subcategoryShortDescription ?? undefined,
          rationale: checker?.subcategoryLongDescription ?? undefined,
          remedy: events.find(({ remediation }) => remediation)?.eventDescription ?? undefined,
        },
      };
    }),
    failures: error || !issues ? [{ cause: error ? JSON.stringify(error) : "it has no list of issues" }] : [],
  };
}
