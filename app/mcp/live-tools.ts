import { leftOutNote } from "../../agent/report/index.js";
import { serverTools } from "../../agent/tools/index.js";
import { type Change, type ChangeSource, openChange, openSnapshotChange } from "../../mcp-servers/repo/index.js";
import type { Tool } from "../../mcp-servers/tool.js";
import { barePolicy, loadPolicy, type Policy } from "../../policies/index.js";
import { identityOf, openCurrent } from "../current-change.js";
import type { Session } from "../session.js";

/** The other tools that run code are steps of a review. */
const servedRuns = new Set(["run_change", "run_script"]);
/** Their silence would pass for a clean change. So they fail if it cannot be opened, and say what it leaves out. */
const aboutChange = new Set(["read_diff", "find_changed_uses", "find_relied_on", "findings", "run_change"]);

/** The tools of one state of the repository. It is closed when the last of its holders lets go. */
interface Version {
  identity: string;
  change: Change;
  tools?: Promise<Tool[]>;
  holders: number;
}

/**
 * Tools that answer from the repository as it is at each call. The change is opened anew every time, which no
 * missed file event can fool; parsed files and findings are kept for as long as it comes out the same.
 */
export async function liveTools(source: ChangeSource, { operator, localGuidelines, run: mayRun, store }: Session) {
  let latest: Version | undefined;
  const release = async (version?: Version) => {
    if (version && --version.holders === 0) await version.change.close();
  };
  const serversOf = async (change: Change, policy: Policy) => {
    const { run = [], ...others } = await serverTools(change, policy, { operator, store, run: mayRun });
    return { ...others, run: run.filter(({ name }) => servedRuns.has(name)) };
  };
  const toolsOf = async (change: Change) =>
    Object.values(await serversOf(change, await loadPolicy(change.policyFiles, localGuidelines))).flat();

  async function run(name: string, args: Record<string, unknown>, signal: AbortSignal) {
    const change = await (aboutChange.has(name) ? openChange : openCurrent)(source);
    const identity = identityOf(change);
    const before = latest;
    const version = before?.identity === identity ? before : { identity, change, holders: 1 };
    latest = version;
    version.holders++;
    try {
      await (version === before ? change.close() : release(before));
      version.tools ??= toolsOf(version.change);
      const tool = (await version.tools).find((each) => each.name === name) as Tool;
      const { text, data } = await tool.run(args, signal);
      const note = aboutChange.has(name) && leftOutNote(change);
      if (!note) return { text, data };
      // Some clients read only the text, and some only the data.
      const notes = Array.isArray(data.notes) && { notes: [note, ...data.notes] };
      return { text: `${note}\n${text}`, data: { ...data, ...notes } };
    } finally {
      await release(version);
    }
  }

  // Only for names and schemas. A broken config or a merge conflict is for the calls to report, since it may pass.
  const sample = await openSnapshotChange(source.repo);
  await sample.close();
  const samples = await serversOf(sample, barePolicy());
  const toolsIn = (group: keyof typeof samples) =>
    samples[group].map((tool): Tool => ({ ...tool, run: (args, signal) => run(tool.name, args, signal) }));
  return { toolsIn, close: () => release(latest) };
}
