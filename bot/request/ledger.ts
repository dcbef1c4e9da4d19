import { isDeepStrictEqual } from "node:util";
import { sum } from "../../util/index.js";
import type { NewEvent } from "../audit/index.js";
import { dismissable } from "../conversation/index.js";
import type { Facts } from "../facts.js";
import { markOf } from "../marker.js";
import type { Placement } from "../publish/index.js";
import type { Visit } from "./visit.js";

/** Tells the audit record what has become of each finding, with or without a comment, since it was last told. */
export async function recordPlacement(
  visit: Visit,
  { progress }: Facts,
  { posted, withheld }: Placement,
): Promise<void> {
  const { ledger, conversation, reviewed } = visit.record;
  const hadReplies = Object.keys(conversation.replies).length > 0;
  const { claims } = ledger;
  conversation.replies = {};
  const events: NewEvent[] = [];
  if (progress.kind === "reviewed" && reviewed) {
    const { id: review, wait } = reviewed;
    for (const { fingerprint: finding, ruleId: rule, url, state } of posted) {
      const was = ledger.posted[finding];
      const about = { review, finding, rule, data: { url } };
      if (!was) events.push({ kind: "posted", ...about });
      if (state !== (was ?? "open")) events.push({ kind: state === "open" ? "reopened" : state, ...about });
      ledger.posted[finding] = state;
    }
    const { findings, provenance } = reviewed.review;
    for (const { fingerprint, source } of findings.map(markOf)) {
      if (source !== "model" || !withheld[fingerprint]) continue;
      const { anchor: _, ...footing } = reviewed.places[fingerprint] ?? { hunks: [] };
      ledger.claims = { ...ledger.claims, [fingerprint]: footing };
    }
    for (const { fingerprint: finding, ruleId: rule, waiver } of dismissable(reviewed.review)) {
      const state = waiver ? "dismissed" : "open";
      const isPosted = posted.some(({ current }) => current === finding);
      if (isPosted || ledger.unposted[finding] === state) continue;
      ledger.unposted[finding] = state;
      const about = { review, finding, rule };
      if (waiver) events.push({ kind: "dismissed", ...about, data: { url: visit.pull.url } });
      else events.push({ kind: "withheld", ...about, data: { reason: withheld[finding] ?? "" } });
    }
    if (wait && ledger.head !== provenance.head) {
      ledger.head = provenance.head;
      const total = Date.now() - wait.since;
      const phases = { ...wait.phases, publish: Math.max(0, total - sum(Object.values(wait.phases))) };
      events.push({ kind: "feedback", review, data: { head: provenance.head, total, phases } });
    }
  }
  if (events.length || hadReplies || !isDeepStrictEqual(claims, ledger.claims)) await visit.save(events);
}
