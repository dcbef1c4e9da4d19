import type { ReviewOptions } from "../../agent/review/index.js";
import { defaultContext, stageNames } from "../../agent/review/types.js";
import { reviewChange } from "../../agent/run.js";
import type { Finding, OperatorConfig, Span } from "../../policies/index.js";
import type { Comment, System } from "./types.js";

interface ProductOptions {
  operator: OperatorConfig;
  withModel: boolean;
  stages?: ReviewOptions["stages"];
  build?: boolean;
  run?: boolean;
}

/** The same path that `proofmark review` and the bot take. */
export function product({ operator, withModel, stages = {}, build, run }: ProductOptions): System {
  const differences = [
    !withModel && "no model",
    stages.context && stages.context !== defaultContext && `${stages.context} context`,
    ...stageNames.map((stage) => stages[stage] === false && `no ${stage}`),
    build && "with build",
    run && "with runs",
  ].filter(Boolean);
  return {
    label: differences.length ? `proofmark (${differences.join(", ")})` : "proofmark",
    ruleTexts: operator.analyzers.ruleTexts,
    async review({ change, model, check, store, onEvent }) {
      const trustModel = check === "assumed";
      const review = await reviewChange(change, { model, store, trustModel, operator, stages, build, run, onEvent });
      // The claims that a sound model had no time to check belong to an incomplete review, which is counted as such.
      const doubted = review.provenance.modelCheck === "failed" ? review.unconfirmed : [];
      const unconfirmed = doubted.map((finding) => ({ ...commentOf(finding), unconfirmed: true }));
      const reasons = review.failures.length ? review.failures : [review.summary];
      return {
        comments: [...review.findings.map(commentOf), ...unconfirmed],
        failures: review.status === "incomplete" ? reasons : [],
        review,
      };
    },
  };
}

function commentOf(finding: Finding): Comment {
  const { category, scope, severity, ruleId } = finding;
  const spanOf = ({ path, fromLine, toLine, side }: Span) => ({ path, fromLine, toLine, side });
  const sentences = [finding.title, finding.why, finding.fix].map((part) => part.trim()).filter(Boolean);
  return {
    at: spanOf(finding),
    text: sentences.map((sentence) => (/[.!?]$/.test(sentence) ? sentence : `${sentence}.`)).join(" "),
    cites: finding.evidence.slice(1).map(spanOf),
    category,
    scope,
    severity,
    ruleId,
  };
}
