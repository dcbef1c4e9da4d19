import type { Finding, Proof, Span } from "../../policies/index.js";
import type { Store } from "../../util/index.js";
import type { CheckContext } from "../analyzers/index.js";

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

/** A call whose outcome the change alters. */
export interface Difference {
  path: string;
  symbol: string;
  call: string;
  /** A phrase in the past tense, such as `returned 0`. */
  before: string;
  /** A phrase in the present tense. */
  after: string;
  /** The changed lines that it ran through. */
  at: Span;
  /** `calls`: only what was asked of stand-ins differs. That never makes a finding. */
  shows: "outcome" | "calls";
  /** Stand-ins are merely asked in another way, as after most rewrites. Only the planner is told of it. */
  faint?: boolean;
  /** How much it tells: the highest come first. */
  weight: number;
  proof: Proof;
}

/** A function for which no input has yet shown a difference in outcome. */
export interface OpenFunction {
  path: string;
  symbol: string;
  reached: boolean;
  /** False for an unchanged caller. */
  changed: boolean;
  /** It is called apart from its class, or from the function around it. */
  lifted: boolean;
  /** Its text, with the change's lines marked, and the short definitions that it uses. */
  code: { short: string; long: string };
  sample: string;
}

export interface Runs {
  behaviour: Difference[];
  findings: Finding[];
  open: OpenFunction[];
  /** What could not be run, and why. */
  notes: string[];
  /** The functions that ran with nothing left out, as `path:symbol`, and the tests that passed, as in `ran.ts`. */
  ran: string[];
}

/** What `run_calls` answers. */
export interface CallsResult {
  reached: boolean;
  difference?: Difference;
  cutShort?: string;
}

/** What a patch does to the fault that a proof shows. */
export const faultStates = ["gone", "remains"] as const;
export type FaultState = (typeof faultStates)[number];
