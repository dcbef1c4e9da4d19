import { shortCommit } from "../../../util/index.js";
import { isLead, titleOf } from "../results.js";
import type { Check, Hit } from "../types.js";
import { secrets } from "./check.js";

/** The `secret` rule, for what one commit added and a later one took out. Merging would publish that too. */
export const pastSecrets: Check = {
  name: "past secrets",
  rules: () => [],
  async run(context) {
    const hits: Hit[] = [];
    for (const { commit, file } of (await context.change.removedSecrets?.()) ?? []) {
      const found = await secrets.run({ ...context, change: { ...context.change, head: commit, files: [file] } });
      const name = shortCommit(commit.id);
      // The model could not weigh a lead, since it is shown only the head.
      for (const hit of found.hits.filter((hit) => !isLead(hit))) {
        hits.push({
          ...hit,
          commit,
          title: `${titleOf(hit)}, in commit ${name}`,
          why: "A later commit took it out, but everyone who can read the history can still use it.",
          fix: `Revoke it. Then rewrite the branch without that version of the file, as with \`git rebase -i ${name}~\`.`,
        });
      }
    }
    return { hits };
  },
};
