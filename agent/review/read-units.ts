import pLimit from "p-limit";
import type { Finding } from "../../policies/index.js";
import { sum } from "../../util/index.js";
import { failedWith, spoilsOneRequest } from "../model/index.js";
import { shareOut } from "./assign.js";
import { type Investigation, investigate } from "./investigate.js";
import { pack, pathsOf, type Unit } from "./plan.js";
import type { Assignment, Planner } from "./planner.js";

/** How the reading of one unit ended. It has several readings if it had to be halved. */
export interface Outcome {
  unit: Unit;
  readings: Investigation[];
  /** Claims that were made before a failure. */
  unchecked: Finding[];
  unread: { path: string; reason: string }[];
  failures: string[];
  /** Set if no other unit is worth trying. */
  fatal?: unknown;
}

export const isReadInFull = ({ fatal, unread }: Outcome): boolean => !fatal && !unread.length;

const smallestUnit = 400;
const mostSplits = 2;
/** A server that fails on this many different files in a row will fail on the rest. */
const failuresInARow = 3;

/** Reads units side by side, up to the model's slots. One that fails is recorded, and the others go on. */
export async function readUnits(
  planner: Planner,
  assignments: Assignment[],
  onRead: (assignment: Assignment, readings: Investigation[]) => Promise<void>,
): Promise<{ outcomes: Outcome[]; error?: unknown }> {
  const total = sum(assignments.map(({ unit }) => unit.tokens));
  let done = 0;
  let failing: string[][] = [];
  let error: unknown;

  const outcomes = await pLimit(planner.info.slots).map(assignments, async (assignment) => {
    if (error) return [];
    const paths = pathsOf(assignment.unit);
    planner.emit({ type: "progress", done, total, paths });
    const outcome = await readUnit(planner, assignment, 0);
    done += assignment.unit.tokens;
    if (isReadInFull(outcome)) await onRead(assignment, outcome.readings);

    // However many pieces one file has, it says no more about the server than one would.
    if (outcome.readings.length) failing = [];
    else if (!failing.flat().some((path) => paths.includes(path))) failing.push(paths);
    error ??= outcome.fatal ?? (failing.length >= failuresInARow ? new Error(outcome.failures[0]) : undefined);
    return outcome;
  });
  if (!error) planner.emit({ type: "progress", done: total, total, paths: [] });
  return { outcomes: outcomes.flat(), error };
}

async function readUnit(planner: Planner, assignment: Assignment, splits: number): Promise<Outcome> {
  const { unit } = assignment;
  const reading = await investigate(planner, assignment);
  const { error } = reading;
  const outcome: Outcome = { unit, readings: [], unchecked: [], unread: [], failures: [] };

  // Sizes are estimates. When the engine's own count says no, or the reply outgrew its room, halves may fit.
  const tooLong = reading.outOfRoom || failedWith(error, "overflow", "cut-off");
  const halves =
    tooLong && unit.tokens > smallestUnit && splits < mostSplits ? pack(unit.excerpts, unit.tokens * 0.6) : [];
  if (halves.length > 1) {
    const parts: Outcome[] = [];
    for (const half of shareOut(halves, assignment)) {
      if (parts.at(-1)?.fatal) break;
      const preface = `${assignment.preface}\nThis is one part of the change.`;
      parts.push(
        await readUnit(
          planner,
          {
            ...half,
            preface,
            isPart: true,
            task: assignment.task,
            carried: parts.length ? [] : assignment.carried,
            weighsIntent: false,
          },
          splits + 1,
        ),
      );
    }
    return {
      unit,
      readings: parts.flatMap((part) => part.readings),
      unchecked: parts.flatMap((part) => part.unchecked),
      unread: parts.flatMap((part) => part.unread),
      failures: parts.flatMap((part) => part.failures),
      fatal: parts.at(-1)?.fatal,
    };
  }

  const unread = (reason: string) => pathsOf(unit).map((path) => ({ path, reason }));
  if (!error)
    return {
      ...outcome,
      readings: [reading],
      unread: reading.outOfRoom ? unread("the model's reply ran out of room") : [],
    };
  if (!spoilsOneRequest(error)) return { ...outcome, unchecked: reading.claims, fatal: error };
  return { ...outcome, unchecked: reading.claims, unread: unread(error.message), failures: [error.message] };
}
