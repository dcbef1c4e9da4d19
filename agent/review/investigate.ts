import { bySeverityThenPlace, type Finding, type Span } from "../../policies/index.js";
import { someOf } from "../../util/index.js";
import { Conversation } from "../conversation/index.js";
import type { Claim } from "./claims/claim.js";
import { toFinding } from "./claims/to-finding.js";
import { followOutward } from "./follow.js";
import { type FirstLook, inspect } from "./inspect.js";
import { pathsOf } from "./plan.js";
import type { Assignment, Planner } from "./planner.js";
import { weigh } from "./verdicts.js";

/** What a model made of some code. */
export interface Reading extends Pick<FirstLook, "accounts" | "asDescribed"> {
  /** Its claims, and the leads that it weighed, each with its confidence. */
  claims: Finding[];
  leads: Finding[];
  /** Why there may be more to say. */
  gaps: string[];
}

export interface Investigation extends Reading {
  /** The lines that it was shown, and the keys of its answers. */
  shown: Span[];
  keys: string[];
  /** The engine had to close a reply for want of room. */
  outOfRoom: boolean;
  /** What ended it early. Its claims are then unchecked. */
  error?: unknown;
}

const contextPerLead = 1000;

/** Reads one unit, follows it outward through the tools, then has its claims judged on what turned up. */
export async function investigate(planner: Planner, given: Assignment): Promise<Investigation> {
  const { info, trusted, follow } = planner;
  const conversation = new Conversation(planner.access, { system: planner.system });
  const { carried = [] } = given;
  const wanted = trusted ? given.leads.toSorted(bySeverityThenPlace) : [];
  // A model that cannot judge only copies what it is told was found.
  const { behaviour, known } = trusted ? given : { behaviour: [], known: [] };
  const assignment = {
    ...given,
    behaviour,
    known,
    leads: wanted.slice(0, Math.ceil(info.contextSize / contextPerLead)),
  };
  const unasked = wanted.length - assignment.leads.length;
  const stated = (claims: Claim[]) => Promise.all(claims.map((claim) => toFinding(claim, planner, assignment)));
  const record = { shown: conversation.seen.spans, keys: conversation.keys };

  let claims: Claim[] = [];
  try {
    const first = await inspect(conversation, planner, assignment);
    claims = first.list.claims;
    const followed =
      follow && reachesOutward(assignment, claims)
        ? await followOutward(conversation, planner, assignment, first)
        : { ...first, newEvidence: false };
    claims = followed.list.claims;
    const open = { claims, leads: assignment.leads, carried };
    const weighed = trusted ? await weigh(conversation, planner, open, followed.newEvidence) : open;
    return {
      ...record,
      accounts: first.accounts,
      asDescribed: first.asDescribed,
      claims: [...(await stated(weighed.claims)), ...(weighed.carried ?? [])],
      leads: weighed.leads,
      gaps: [
        ...(unasked ? [`${unasked} more suspicions from rules did not fit in the model's context`] : []),
        ...followed.list.gaps,
      ].map((gap) => `In ${someOf(pathsOf(assignment.unit), 3)}: ${gap}.`),
      outOfRoom: first.outOfRoom || followed.outOfRoom,
    };
  } catch (error) {
    return {
      ...record,
      accounts: {},
      claims: [...(await stated(claims)), ...carried],
      leads: [],
      gaps: [],
      outOfRoom: false,
      error,
    };
  }
}

/** Tests and docs that raise no doubt, and that nothing uses, can break nothing elsewhere. */
const reachesOutward = ({ unit, leads, uses }: Assignment, claims: Claim[]): boolean =>
  claims.length + leads.length + uses.length > 0 || unit.excerpts.some(({ file }) => file.role === "source");
