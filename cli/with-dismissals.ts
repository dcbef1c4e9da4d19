import type { Review } from "../agent/review/index.js";
import type { Dismissal } from "../agent/review/types.js";
import type { OpenRequest } from "../bot/one-shot.js";

/** Reviews under the user's own dismissals and those on a pull request, which the request then vets. */
export async function withDismissals(
  own: Dismissal[],
  request: Pick<OpenRequest, "dismissals" | "vetted"> | undefined,
  review: (dismissals: Dismissal[]) => Promise<Review>,
): Promise<Review> {
  const given = await review([...(request?.dismissals ?? []), ...own]);
  return request?.vetted(given, own) ?? given;
}
