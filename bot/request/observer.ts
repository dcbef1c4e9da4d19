import type { Review, ReviewEvent } from "../../agent/review/index.js";
import { sha256 } from "../../util/index.js";
import type { Effort, NewEvent, Trace } from "../audit/index.js";

const auditedResultLength = 1000;

/** Watches one review, for the audit record and the dashboard. */
export class Observer {
  readonly effort: Effort = {
    phases: {},
    modelMs: 0,
    replies: { asked: 0, reused: 0 },
    steps: { asked: 0, reused: 0 },
  };
  readonly trace: Trace = [];
  readonly startedAt = Date.now();
  private phase = { name: "fetch", since: this.startedAt };

  enter(name: string): void {
    const { phases } = this.effort;
    phases[this.phase.name] = (phases[this.phase.name] ?? 0) + Date.now() - this.phase.since;
    this.phase = { name, since: Date.now() };
  }

  readonly onEvent = (event: ReviewEvent): void => {
    if (event.type === "phase") this.enter(event.phase);
    if (event.type === "progress" || event.type === "finding") return;
    const afterMs = Date.now() - this.startedAt;
    if (event.type !== "model-call") return void this.trace.push({ ...event, afterMs });
    const { stored, ...call } = event;
    this.trace.push({ ...call, afterMs });
    this.effort.replies.asked++;
    if (stored) this.effort.replies.reused++;
    else this.effort.modelMs += Math.round(call.milliseconds);
  };

  readonly onLookUp = (found: boolean): void => {
    this.effort.steps.asked++;
    if (found) this.effort.steps.reused++;
  };

  /** The review's tool calls and findings, as audit events. */
  events(id: string, { findings, unconfirmed, suppressed }: Review): NewEvent[] {
    const calls = this.trace.flatMap((step): NewEvent[] => {
      if (step.type !== "tool-call") return [];
      const { name, args, by, result } = step;
      const data = { name, args, by, result: result.slice(0, auditedResultLength), resultHash: sha256(result) };
      return [{ kind: "tool-call", review: id, data }];
    });
    const lists = [
      ["finding", findings],
      ["unconfirmed", unconfirmed],
      ["waived", suppressed],
    ] as const;
    const found = lists.flatMap(([kind, list]) =>
      list.map((data): NewEvent => ({ kind, review: id, finding: data.fingerprint, rule: data.ruleId, data })),
    );
    return [...calls, ...found];
  }
}
