import { z } from "zod";
import type { Review } from "../agent/review/index.js";
import { restsOnModel } from "../agent/review/sought.js";
import { categories, type Finding, findingSources, quoteOf, severities } from "../policies/index.js";
import { attempt, sha256, withoutSpace } from "../util/index.js";
import { statusStates } from "./forges/types.js";

const settledSchema = z.enum(["addressed", "dismissed"]);
export type Settled = z.output<typeof settledSchema>;

const markSchema = z.object({
  fingerprint: z.string(),
  path: z.string(),
  ruleId: z.string().optional(),
  category: z.enum(categories),
  severity: z.enum(severities).optional(),
  symbol: z.string().optional(),
  /** Who had the last word on it: a rule's lead rests on the model. */
  source: z.enum(findingSources),
  tool: z.string().optional(),
  /** The runs that showed it. Any other value says only that one did, and must not cost the comment its marker. */
  proof: z.array(z.string()).catch([]).optional(),
  /** A hash of each flagged line. */
  lines: z.array(z.string()),
  /** If it rests on the model: those of its `Footing`, when it was last found. */
  stretches: z.array(z.string()).optional(),
  settled: settledSchema.optional(),
});
/** What stays the same about a finding when its wording, its range or its line numbers change. */
export type Mark = z.output<typeof markSchema>;

const standingSchema = z.object({
  commit: z.string(),
  target: z.string(),
  state: z.enum(statusStates),
  description: z.string(),
  url: z.string().optional(),
  /** No review is on its way. */
  stopped: z.boolean().optional(),
});
/** The status that one request would give its commit, if no other request were at it. */
export type Standing = z.output<typeof standingSchema>;

const markerSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("finding"),
    marks: z.array(markSchema),
    /** Hashes of the hunks that the findings rest on. */
    hunks: z.array(z.string()),
    /** Hashes of the URLs of the answers that have been copied into it. */
    answers: z.array(z.string()).optional(),
    /** Of all its marks at once, in comments that version 0.1 posted. */
    settled: settledSchema.optional(),
  }),
  z.object({
    kind: z.literal("summary"),
    /** Hashes of the hunks that the last complete review read. */
    read: z.array(z.string()),
    /** The review that it shows, and why some of that review's findings got no comment. */
    review: z.string().optional(),
    withheld: z.record(z.string(), z.string()).optional(),
    /** Left by a one-shot run, which has no database to keep it in. */
    standing: standingSchema.optional(),
  }),
  z.object({ kind: z.literal("reply"), to: z.string(), acted: z.boolean().optional() }),
]);
/** The hidden first line of each of our comments. With it, the forge alone tells what has been posted. */
export type Marker = z.output<typeof markerSchema>;

export const withMarker = (marker: Marker, text: string): string =>
  `<!-- proofmark ${Buffer.from(JSON.stringify(marker)).toString("base64")} -->\n${text}`;

/** Only the very start counts, where quoted code and model text can never stand. */
const markerLine = /^<!-- proofmark ([\w+/=]+) -->\s*/;

export const withoutMarker = (body: string): string => body.replace(markerLine, "");

/** Anyone can copy a marker: trust it only in a comment by the bot's own user. */
export function readMarker(body: string): Marker | undefined {
  const encoded = markerLine.exec(body)?.[1];
  return encoded ? attempt(() => markerSchema.parse(JSON.parse(Buffer.from(encoded, "base64").toString()))) : undefined;
}

export const shortHash = (value: unknown): string => sha256(value).slice(0, 8);

export function markOf(finding: Finding): Mark {
  const { fingerprint, path, ruleId, category, severity, symbol } = finding;
  const source = restsOnModel(finding) ? "model" : finding.source;
  const proof = finding.proof && (finding.proof.runs ?? []);
  const tool = finding.tool?.slice(0, 100);
  const code = quoteOf(finding).split("\n").map(withoutSpace);
  // A brace or an `else` says nothing about which code is meant.
  const lines = code.filter((line) => line.length > 6).slice(0, 10);
  return { fingerprint, path, ruleId, category, severity, symbol, source, tool, proof, lines: lines.map(shortHash) };
}

/**
 * Finds the mark of each finding that has one: by fingerprint, or else among the marks left over, by shared code.
 * A mark follows its file through a rename, and a secret into the history. Only `allowed` pairs are made.
 */
export function pairMarks<M extends Mark>(
  findings: Finding[],
  marks: M[],
  { coverage }: Review,
  allowed: (finding: Finding, mark: M) => boolean = () => true,
): Map<Finding, M> {
  const paths = new Set(coverage.files.map(({ path }) => path));
  const pairs = new Map<Finding, M>();
  const free = new Set(marks);
  const same = (now: Mark, then: Mark) => now.fingerprint === then.fingerprint && now.category === then.category;
  // A model's findings on one line share a fingerprint. One about security must not hide behind an older one.
  const reworded = (now: Mark, then: Mark) => now.fingerprint === then.fingerprint && now.category !== "security";
  const alike = (now: Mark, then: Mark, { commit }: Finding) =>
    now.ruleId === then.ruleId &&
    now.category === then.category &&
    (now.path === then.path ? commit || now.symbol === then.symbol : !paths.has(then.path)) &&
    now.lines.some((line) => then.lines.includes(line));
  for (const matches of [same, reworded, alike]) {
    for (const finding of free.size ? findings.filter((one) => !pairs.has(one)) : []) {
      const now = markOf(finding);
      const mark = [...free].find((then) => matches(now, then, finding) && allowed(finding, then));
      if (mark && free.delete(mark)) pairs.set(finding, mark);
    }
  }
  return pairs;
}
