import { z } from "zod";
import { groupBy, onlyEndingIn, pickBy } from "../../util/index.js";
import { prompt } from "../prompt.js";
import type { OfferedTool } from "../tools/index.js";
import type { Seen } from "./seen.js";

export const callsPerTurn = 4;

/** A tool's name and arguments, as a model writes them. */
export type Call = { tool: string } & Record<string, unknown>;

/** Tools that take the same arguments share a line. */
export function toolsPrompt(offered: OfferedTool[]): string {
  const alike = groupBy(offered, ({ sample, hint }) => JSON.stringify([sample, hint]));
  const lines = [...alike.values()].map((group) => {
    const call = JSON.stringify({ tool: group.map(({ name }) => name).join("|"), ...group[0]?.sample });
    return `${call} ${group[0]?.hint ?? ""}`.trim();
  });
  return prompt("review-tools", { most: callsPerTurn, tools: lines.join("\n") });
}

export function callsSchema(offered: OfferedTool[]): z.ZodType<Call[]> {
  const options = offered.map(({ name, shape }) => z.object({ tool: z.literal(name), ...shape }));
  return z.array(z.discriminatedUnion("tool", options as [(typeof options)[number]])).meta({ maxItems: callsPerTurn });
}

/** `paths` are all the files, so that one that was never shown can be asked for by any tail that is its alone. */
export function argumentsOf({ tool: _, ...given }: Call, seen: Seen, paths: string[]): Record<string, unknown> {
  if (given.args) return given.args as Record<string, unknown>;
  const args = pickBy(given, (value) => value !== "");
  if (typeof args.path !== "string") return args;
  const path = seen.path(args.path);
  return { ...args, path: paths.includes(path) ? path : (onlyEndingIn(paths, path) ?? path) };
}
