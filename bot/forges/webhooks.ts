// What several forges' webhooks have in common.
import { createHmac } from "node:crypto";
import { z } from "zod";
import { type Hint, isOurStatus } from "./types.js";

export const hexSignature = (secret: string, body: Buffer): string =>
  createHmac("sha256", secret).update(body).digest("hex");

/** A part of a payload that only some events have. */
export const part = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).optional().catch(undefined);
export const requestNumber = z.int32().positive();

const githubPayload = z.object({
  repository: z.object({ full_name: z.string() }),
  pull_request: part({ number: requestNumber }),
  issue: part({ number: requestNumber, pull_request: z.unknown().optional() }),
  context: z.unknown().optional(),
});

/** For GitHub's payloads, which Gitea copies. */
export function hintInGitHubPayload(payload: unknown): Hint | undefined {
  const { data } = githubPayload.safeParse(payload);
  if (!data || isOurStatus(String(data.context)) || (data.issue && !data.issue.pull_request)) return undefined;
  return { repository: data.repository.full_name, number: (data.pull_request ?? data.issue)?.number };
}
