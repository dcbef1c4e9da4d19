import { openTools } from "../../agent/run.js";
import type { Tools } from "../../agent/tools/index.js";
import { identityOf, openCurrent, runsCode } from "../../app/current-change.js";
import type { Session } from "../../app/session.js";
import type { OpenRequest } from "../../bot/one-shot.js";
import { type Change, openChange } from "../../mcp-servers/repo/index.js";
import type { Policy } from "../../policies/index.js";
import type { Target } from "./requests.js";

/** An open change with its tools. */
export interface Subject {
  change: Change;
  identity: string;
  policy: Policy;
  tools: Tools;
  request?: Pick<OpenRequest, "dismissals" | "vetted">;
  close(): Promise<void>;
}

/** Files and revisions can move on while we talk; a pasted diff or a fetched pull request cannot. */
export const isLocal = ({ url, diff }: Target): boolean => url === undefined && diff === undefined;

/** Only a review needs a default branch to compare with: questions can do without. */
export async function openSubject(target: Target, repo: string, session: Session, forReview = false): Promise<Subject> {
  const request = target.url
    ? await (await import("../pull-request.js")).openPullRequest(target.url, false)
    : undefined;
  const change =
    request?.change ?? (await (forReview ? openChange : openCurrent)({ ...target, repo }).catch(inChatTerms));
  const closeChange = () => (request ?? change).close();
  try {
    const { policy, tools } = await openTools(change, { ...session, run: runsCode(change, session) });
    return {
      change,
      identity: identityOf(change),
      policy,
      tools,
      request,
      close: () => tools.close().finally(closeChange),
    };
  } catch (error) {
    await closeChange();
    throw error;
  }
}

export async function identityNow(target: Target, repo: string): Promise<string> {
  const change = await openCurrent({ ...target, repo });
  await change.close();
  return identityOf(change);
}

/** Git's troubles are worded for the flags of `proofmark review`. */
function inChatTerms(error: Error): never {
  error.message = error.message
    .replace("use --diff", "paste a diff")
    .replace("with --base", 'as in "review against main"');
  throw error;
}
