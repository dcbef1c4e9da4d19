import { join } from "node:path";
import { oneLine, patchOf } from "../../agent/report/index.js";
import { git } from "../../mcp-servers/repo/index.js";
import type { Finding } from "../../policies/index.js";
import { inScratchFolder, messageOf, unique } from "../../util/index.js";
import { type Checkout, gitWithRemote } from "../clones.js";
import { type Comment, ifRefused } from "../forges/index.js";
import type { Visit } from "./visit.js";

const trailer = "Proofmark-Fix";

/** Pushes the findings' checked fixes as one commit, all of them or none. Returns why not, in plain text. */
export async function pushFixes(
  visit: Visit,
  findings: Finding[],
  { url, author }: Comment,
): Promise<string | undefined> {
  const { shared, forge, job, pull, record } = visit;
  // The bot's user may have rights there that whoever asks does not.
  const isProtected = await forge.isProtected(pull.source).catch(ifRefused([403, 404], true));
  if (isProtected) return "the branch is protected, or gone";
  const { change, clone } = await visit.code();
  const paths = unique(findings.flatMap(patchOf).map(({ path }) => path));
  return inScratchFolder(async (folder) => {
    const tree = join(folder, "tree");
    await change.head.writeTo(tree, paths);
    const objection = (await shared.applyFixes(tree, findings)).find((outcome) => outcome.refused)?.refused;
    if (objection) return objection;

    const login = await forge.login();
    const identity = ["-c", `user.name=${login}`, "-c", `user.email=${login}@proofmark.invalid`];
    const run = async (args: string[], input?: string) =>
      (await git([...identity, ...args], { cwd: clone, env: { GIT_INDEX_FILE: join(folder, "index") }, input })).trim();
    await run(["read-tree", pull.head]);
    for (const path of paths) {
      const [mode] = (await run(["--literal-pathspecs", "ls-tree", pull.head, "--", path])).split(" ");
      const blob = await run(["hash-object", "-w", "--no-filters", "--", join(tree, path)]);
      await run(["update-index", "--cacheinfo", `${mode},${blob},${path}`]);
    }
    // A title is the model's text, and a commit's message can close issues. So the message holds ids alone.
    const trailers = findings.map(({ fingerprint }) => `${trailer}: ${fingerprint}`);
    const message = `Apply Proofmark's checked fix\n\nAsked for by ${oneLine(author)}.\n\n${trailers.join("\n")}\n`;
    const commit = await run(["commit-tree", "--no-gpg-sign", "-p", pull.head, await run(["write-tree"])], message);

    // Stored first: a push that seems to fail may still have happened.
    record.orders.fixCommits = { ...record.orders.fixCommits, [url]: commit };
    await visit.save();
    await job.confirm();
    const branch = `refs/heads/${pull.source}`;
    // The lease makes it fail if the branch has moved or gone. The commit only adds to it.
    const flags = [`--force-with-lease=${branch}:${pull.head}`];
    const remote = await forge.remote(pull.number);
    try {
      await gitWithRemote(clone, remote, "push", flags, [`${commit}:${branch}`], job.signal);
      return undefined;
    } catch (error) {
      job.signal.throwIfAborted();
      delete record.orders.fixCommits[url];
      return `the branch may have moved, or be closed to me (${messageOf(error)})`;
    }
  });
}

/** The commit may have been pushed for another request, or rebased since. */
export const holdsOwnCommit = async ({ clone, tip, change }: Checkout): Promise<boolean> =>
  (await git(["rev-list", "--max-count=1", `--grep=^${trailer}: `, change.head.id, `^${tip}`], { cwd: clone })) !== "";
