import type { ChangedFile } from "../../mcp-servers/repo/index.js";
import { sha256 } from "../../util/index.js";
import { estimateTokens, ModelError } from "../model/index.js";
import { prompt } from "../prompt.js";
import { type Found, nothingFound } from "./assign.js";
import { withoutRepeats } from "./claims/across-parts.js";
import { coverageAfterReading } from "./coverage.js";
import type { Excerpt } from "./excerpt.js";
import type { Facts } from "./facts.js";
import { accountsOf, filtered, gather } from "./gather.js";
import type { Reading } from "./investigate.js";
import { withMechanicalSummarised } from "./mechanical.js";
import { excerptsFor, pack } from "./plan.js";
import { type Planner, replyLimits } from "./planner.js";
import { isDescribed, prefaceFor, withoutMends } from "./preface.js";
import { readExcerpts } from "./read-excerpts.js";
import { isReadInFull } from "./read-units.js";
import { renameTest, repeatedEdits } from "./repeats.js";
import type { Work } from "./review.js";
import { seamsOf } from "./seams.js";

export interface ReadChange {
  facts: Facts;
  /** What ended the reading before all units had their turn. */
  error?: unknown;
  /** Stands for all the code that was read, whatever its line numbers. */
  key: string;
  /** Whether every reading was a stored one. */
  recalled: boolean;
  /** Given when one unit could answer for the whole change. */
  asDescribed?: Reading["asDescribed"];
}

/** In characters: the last pass has little else to read. */
const wholeMap = 4000;

/** Has the model read those parts of the change that it has not read before, and gathers what it made of all of them. */
export async function readChange(
  planner: Planner,
  files: ChangedFile[],
  found: Found,
  { widen, announce }: { widen: boolean } & Pick<Work, "announce">,
): Promise<ReadChange> {
  const { change, tools, trusted, follow } = planner;
  const budget = unitBudget(planner);
  const isRename = renameTest(files, tools);
  const repeats = await repeatedEdits(
    files.filter(({ path }) => !found.leads.some((lead) => lead.path === path)),
    isRename,
  );
  const inFull = await excerptsFor(
    change,
    files.filter(({ path }) => !repeats.has(path)),
    { tools, budget, widen },
  );
  const isLarge = (excerpts: Excerpt[]) => pack(excerpts, budget).length > 1;
  const excerpts = isLarge(inFull) ? await withMechanicalSummarised(inFull, isRename) : inFull;
  const onRead = (readings: Reading[]) => trusted && announce(filtered(planner, readings, found.known).confirmed, true);

  const told = trusted || !change.fromCommits ? change : { ...change, description: withoutMends(change.description) };
  const parts = await readExcerpts(planner, excerpts, found, { budget, onRead }, (unit, accounts, count) => ({
    preface: prefaceFor(unit, { change: told, excerpts, accounts, uses: found.uses }),
    isPart: unit.excerpts.length < excerpts.length,
    weighsIntent: trusted && isDescribed(change) && count === 1 && !isLarge(excerpts),
  }));
  const coverage = coverageAfterReading(files, { ...parts, repeats });

  const passes = [parts];
  if (
    trusted &&
    follow &&
    isLarge(excerpts) &&
    coverage.files?.length === files.length &&
    parts.outcomes.every(isReadInFull)
  ) {
    const seams = await seamsOf(pack(excerpts, budget), tools, budget);
    const known = filtered(planner, parts.readings, found.known).confirmed;
    const accounts = accountsOf(parts.readings);
    const options = { budget, onRead, task: prompt("inspect-whole") };
    passes.push(
      await readExcerpts(planner, seams, nothingFound, options, () => ({
        preface: prefaceFor({ excerpts: [], tokens: 0 }, { change, excerpts, accounts, uses: found.uses }, wholeMap),
        isPart: true,
        weighsIntent: false,
        known,
      })),
    );
  }

  const outcomes = passes.flatMap((pass) => pass.outcomes);
  const gathered = gather(
    planner,
    passes.flatMap(({ readings }) => readings),
    found.known,
    outcomes.flatMap(({ unchecked }) => unchecked),
    found.behaviour.map(({ at }) => at),
  );
  const isWhole = passes.length > 1 && outcomes.every(isReadInFull);
  const findings = isWhole ? await withoutRepeats(planner, gathered.findings ?? []) : gathered.findings;
  // The last pass has no file of its own to leave unreviewed.
  const unread = passes[1]?.outcomes.flatMap((outcome) => outcome.unread.map(({ reason }) => reason)) ?? [];
  const failures = [...outcomes.flatMap((outcome) => outcome.failures), ...unread];
  const [only, other] = outcomes.flatMap(({ readings }) => readings);
  return {
    facts: { ...gathered, ...coverage, findings, failures },
    error: passes.at(-1)?.error,
    key: sha256([parts.keys, change.files.map(({ path, status }) => [path, status])]),
    recalled: !parts.units.length,
    asDescribed: other ? undefined : only?.asDescribed,
  };
}

function unitBudget({ info: { contextSize }, system, policy }: Planner): number {
  // Half of what is left is kept for following the change outward.
  const room = (contextSize - estimateTokens(system) - replyLimits(contextSize).maxTokens) / 2;
  if (room < 300) throw new ModelError("unavailable", `a context of ${contextSize} tokens is too small to review in`);
  return Math.min(policy.config.limits.unitTokens, room);
}
