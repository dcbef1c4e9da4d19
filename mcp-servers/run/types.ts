import { z } from "zod";
import { type Finding, type Proof, proofSchema, type Span } from "../../policies/index.js";
import type { Store } from "../../util/index.js";
import type { CheckContext } from "../analyzers/index.js";
import { spanSchema } from "../tool.js";

export interface RunContext extends CheckContext {
  /** Results are kept here, so that a repeat runs nothing. */
  store?: Store;
}

export type { Proof };

/** One way to call a function. Every value is source text, in which a name that nothing defines is a stand-in. */
export interface Input {
  /** By parameter name, so that it fits both sides of a changed signature. */
  args: Record<string, string>;
  /** What a method is called on. */
  receiver?: string;
  /** What stand-ins give, by the end of the way to it: `price`, `cart.total()`. */
  answers: Record<string, string>;
  /** The arguments for a function that the call returns. */
  next?: string;
  setup?: string;
  /** An expression that replaces the call. */
  verbatim?: string;
  /** Absent for a generated one. A `caller` is unchanged code that makes exactly this call. */
  origin?: "example" | "caller" | "model";
  site?: Span;
}

const functionSchema = z.object({ path: z.string(), symbol: z.string() });

/** A call whose outcome the change alters. */
const differenceSchema = functionSchema.extend({
  call: z.string(),
  /** A phrase in the past tense, such as `returned 0`. */
  before: z.string(),
  /** A phrase in the present tense. */
  after: z.string(),
  /** The changed lines that it ran through. */
  at: spanSchema,
  /** `calls`: only what was asked of stand-ins differs. That never makes a finding. */
  shows: z.enum(["outcome", "calls"]),
  /** Stand-ins are merely asked in another way, as after most rewrites. Only the planner is told of it. */
  faint: z.boolean().optional(),
  /** How much it tells: the highest come first. */
  weight: z.number(),
  proof: proofSchema,
});
export type Difference = z.output<typeof differenceSchema>;

/** A function for which no input has yet shown a difference in outcome. */
const openFunctionSchema = functionSchema.extend({
  reached: z.boolean(),
  /** False for an unchanged caller. */
  changed: z.boolean(),
  /** It is called apart from its class, or from the function around it. */
  lifted: z.boolean(),
  /** Its text, with the change's lines marked, and the short definitions that it uses. */
  code: z.object({ short: z.string(), long: z.string() }),
  sample: z.string(),
});
export type OpenFunction = z.output<typeof openFunctionSchema>;

export const runsSchema = z.object({
  behaviour: z.array(differenceSchema),
  findings: z.array(z.looseObject({ title: z.string() })),
  open: z.array(openFunctionSchema),
  /** What could not be run, and why. */
  notes: z.array(z.string()),
  /** The functions that ran with nothing left out, as `path:symbol`, and the tests that passed, as in `ran.ts`. */
  ran: z.array(z.string()),
});
export type Runs = Omit<z.output<typeof runsSchema>, "findings"> & { findings: Finding[] };

/** A model's ideas for calls of one function. */
export const callsRequestSchema = functionSchema.extend({
  calls: z.array(
    z.object({ setup: z.string().optional(), call: z.string(), answers: z.record(z.string(), z.string()).default({}) }),
  ),
  free: z.boolean().default(false).describe("Allows set-up, and any expression as a call."),
});
export type CallsRequest = z.output<typeof callsRequestSchema>;

export const callsResultSchema = z.object({
  reached: z.boolean(),
  difference: differenceSchema.optional(),
  cutShort: z.string().optional(),
});
export type CallsResult = z.output<typeof callsResultSchema>;

/** There is a proof if the script ran soundly and reached the lines at `at`. */
export const scriptResultSchema = z.object({ at: spanSchema, proof: proofSchema.required({ runs: true }).optional() });
export type ScriptResult = z.output<typeof scriptResultSchema>;

/** What a patch does to the fault that a proof shows. */
export const faultStates = ["gone", "remains"] as const;
export type FaultState = (typeof faultStates)[number];
