import { sum, unique } from "../../util/index.js";
import type { Comment } from "../run/index.js";
import { type Estimate, ratio } from "./estimate.js";
import { matched, type ScoredPull } from "./pull.js";

export interface Split {
  by: string;
  group: string;
  references: number;
  comments: number;
  precision?: Estimate;
  recall?: Estimate;
}

type Grouping = (comment: Comment, scored: ScoredPull) => string | undefined;

const groupings: Record<string, Grouping> = {
  language: (_, { pull }) => pull.language,
  category: ({ category }) => category,
  context: ({ scope }) => scope,
};

/** Recall goes by the reference's label, precision by the comment's own. */
export function splitsOf(pulls: ScoredPull[], isJudged: boolean): Split[] {
  return Object.entries(groupings).flatMap(([by, groupOf]) => {
    const groups = pulls.flatMap((s) => [...s.pull.comments, ...s.comments].flatMap((one) => groupOf(one, s) ?? []));
    return unique(groups)
      .sort()
      .map((group) => {
        const counts = pulls.map((s) => {
          const count = (comments: Comment[]) => comments.filter((one) => groupOf(one, s) === group).length;
          const found = matched(s).flatMap(({ match }) => s.pull.comments[match as number] ?? []);
          return {
            references: count(s.pull.comments),
            found: count(found),
            comments: count(s.comments),
            right: count(matched(s)),
          };
        });
        return {
          by,
          group,
          references: sum(counts.map(({ references }) => references)),
          comments: sum(counts.map(({ comments }) => comments)),
          precision: isJudged ? ratio(counts.map(({ right, comments }) => [right, comments])) : undefined,
          recall: isJudged ? ratio(counts.map(({ found, references }) => [found, references])) : undefined,
        };
      });
  });
}
