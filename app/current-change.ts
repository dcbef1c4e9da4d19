import { type Change, type ChangeSource, openChange, selectorsIn } from "../mcp-servers/repo/index.js";
import { InputError, sha256 } from "../util/index.js";
import type { Session } from "./session.js";

/**
 * The change as it is now. Where none was named and the branch cannot be opened, as without a default branch, it is a
 * change of nothing at HEAD, whose scope says why.
 */
export async function openCurrent(source: ChangeSource): Promise<Change> {
  try {
    return await openChange(source);
  } catch (error) {
    if (selectorsIn(source) || !(error instanceof InputError)) throw error;
    const change = await openChange({ ...source, base: "HEAD" });
    const leftOut = [`the commits of this branch (${error.message})`, ...(change.scope?.leftOut ?? [])];
    return { ...change, scope: { text: "HEAD", leftOut } };
  }
}

/** Equal for two changes exactly when tools would say the same of both: uncommitted work is its base and its hunks. */
export const identityOf = ({ base, head, policyFiles, title, description, files }: Change): string =>
  sha256([base.id, head.id, policyFiles.id, title, description, files]);

/** Code is run unasked only when it is the user's own, and they have accepted the wait for a model. */
export const runsCode = ({ isCheckedOut }: Change, { run, model }: Session): boolean =>
  run ?? Boolean(model && isCheckedOut);
