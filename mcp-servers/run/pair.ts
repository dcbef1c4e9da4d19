import { holdsLine, type Span } from "../../policies/index.js";
import { getOrCompute } from "../../util/index.js";
import { sides } from "../repo/index.js";
import type { Side } from "../symbols/index.js";
import { callText, parametersOf } from "./calls.js";
import { type Contrast, contrastOf } from "./contrast.js";
import { callsHelper } from "./helpers.js";
import { type Script, trialOf } from "./script.js";
import type { Outcome, Session } from "./session.js";
import type { Stage } from "./stage.js";
import { isRemoved, pathOf, type Target } from "./targets.js";
import type { Input } from "./types.js";

export interface Bench {
  stages: Record<Side, Stage>;
  callSeconds: number;
  hasTime(): boolean;
}

export interface Attempt {
  input: Input;
  isolated: boolean;
  base: Outcome;
  head: Outcome;
  reached: boolean;
  contrast?: Contrast;
}

/** A search meets many endless inputs, so it gives up on each far sooner than the replay does. */
const searchSteps = 20_000;

export const linesIn = (places: string[], path: string) =>
  places.flatMap((place) => (place.startsWith(`${path}:`) ? Number(place.slice(path.length + 1)) : []));

export const hasReached = (places: string[], span: Span): boolean =>
  linesIn(places, span.path).some((line) => holdsLine(span, line));

/** One function, loaded on both sides. */
export class Pair {
  readonly #sessions: Session[];

  constructor(
    readonly target: Target,
    readonly bench: Bench,
    readonly isolated: boolean,
    private readonly variant = 0,
  ) {
    this.#sessions = sides.map((side) => bench.stages[side](pathOf(target[side]), isolated, variant));
  }

  get failure(): string | undefined {
    return this.#sessions.find(({ failure }) => failure)?.failure;
  }

  get gaveUp(): boolean {
    return this.#sessions.some(({ gaveUp }) => gaveUp);
  }

  get standIns(): boolean {
    return this.#sessions.some(({ standIns }) => standIns);
  }

  script(input: Input, side: Side): Script {
    const { target, isolated } = this;
    const call = callText(input, target[side], target.head, target.calling);
    const code = [input.setup, call].filter(Boolean).join("\n");
    return { path: pathOf(target[side]), isolated, answers: input.answers, code };
  }

  async run(inputs: Input[]): Promise<Attempt[]> {
    const { target, bench, isolated, variant } = this;
    const limits = variant ? { seconds: bench.callSeconds } : { seconds: bench.callSeconds / 8, steps: searchSteps };
    const known = new Map<string, ReturnType<typeof trialOf>>();
    const trial = async (script: Script) => {
      const split = getOrCompute(known, script.code, () => trialOf(script, target.calling));
      return { ...(await split), answers: script.answers, ...limits };
    };
    const [bases = [], heads = []] = await Promise.all(
      sides.map(async (side, index) =>
        this.#sessions[index]?.run(await Promise.all(inputs.map((input) => trial(this.script(input, side))))),
      ),
    );
    return inputs.map((input, index) => {
      const [base, head] = [bases[index], heads[index]] as [Outcome, Outcome];
      // A process that had to be ended leaves no record of its lines.
      const wasEnded = head.ended !== "invalid" && base.lines.length > 0 && !head.lines.length;
      const ran = wasEnded || target.goals.some((goal) => hasReached((goal.side ? base : head).lines, goal));
      const reached = ran && !(isRemoved(target) && lacksMethod(head, target.head.name));
      const counts = reached && !failsOnMadeUpValue(input, base, head, target);
      return { input, isolated, base, head, reached, contrast: counts ? contrastOf(base, head) : undefined };
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.#sessions.map((session) => session.close()));
  }
}

/** A stand-in may take the place of a method that is gone. */
const lacksMethod = ({ ended, calls }: Outcome, name: string) =>
  ended === "invalid" || calls.some((call) => call.includes(`.${name}(`));

/** Our value is the likely culprit if it crashes the old code, or if only one side reads it and then fails. */
function failsOnMadeUpValue(input: Input, base: Outcome, head: Outcome, target: Target): boolean {
  const [before, now] = [parametersOf(target.base), parametersOf(target.head)];
  const isNew = now.slice(before.length).some(({ name }) => name in input.args);
  const newWays = Object.keys(head.used).filter((way) => !(way in base.used));
  if (input.origin === "model") return false;
  const failures = ({ used }: Outcome) =>
    Object.values(used).filter((name) => callsHelper("fail", input.answers[name])).length;
  const asksMore = newWays.some((way) => way.endsWith("()"));
  // What a new call is made to return need not agree with the work that it replaces.
  const isSwap = asksMore && (base.ended !== head.ended || base.calls.some((call) => !head.calls.includes(call)));
  const breaksBoth = !input.origin && base.ended === "raised" && !!head.fault && Object.keys(base.used).length > 0;
  if (isSwap || breaksBoth || Math.min(failures(base), 1) !== Math.min(failures(head), 1)) return true;
  return (!!base.fault && (!input.origin || base.standIns)) || (!!head.fault && (isNew || newWays.length > 0));
}

/** The answers that either side took, by the whole way to each. */
export const waysOf = ({ base, head }: Attempt) => ({ ...base.used, ...head.used });
export const usedBy = (attempt: Attempt) => Object.values(waysOf(attempt));
export const isUnfinished = ({ base, head }: Attempt) =>
  [base, head].some(({ ended, waiting }) => ended === "hung" || waiting);
