import { loadPolicy, operatorConfigSchema } from "../../../../policies/index.js";
import { changeOf } from "../../../../testing/change.js";
import { installed } from "../../../../testing/installed.js";
import type { Files } from "../../../../testing/repo.js";
import { probeSandbox } from "../../../sandbox/probe.js";
import { createSymbols } from "../../../symbols/index.js";
import { runChecks } from "../../ground.js";
import { outsideChecks } from "../index.js";

interface Options {
  config?: object;
  operator?: object;
  build?: boolean;
  reports?: (string | object)[];
}

export async function contextOf(base: Files, head: Files, { config, operator = {}, build, reports }: Options = {}) {
  const { change } = await changeOf(
    { ...base, ...(config && { ".proofmark/config.json": JSON.stringify(config) }) },
    head,
  );
  return {
    change,
    build,
    policy: await loadPolicy(change.policyFiles),
    symbols: createSymbols(change),
    operator: operatorConfigSchema.parse(operator),
    reports: reports?.map((each) => ({ name: "report", text: typeof each === "string" ? each : JSON.stringify(each) })),
  };
}

/** What the outside checks alone say about a real change. */
export const groundOutside = async (base: Files, head: Files, options?: Options) =>
  (await runChecks(await contextOf(base, head, options), outsideChecks)).grounding;

export const places = (findings) => findings.map((each) => `${each.path}:${each.fromLine} ${each.ruleId}`);

const probe = await probeSandbox();
if (!probe.available && process.env.CI) throw new Error(`CI needs a sandbox: ${probe.detail}`);
export const sandboxed = (...programs: string[]) => probe.available && installed(...programs);
