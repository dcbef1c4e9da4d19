import { z } from "zod";
import { addedLines, type Change, isAddedIn } from "../../repo/index.js";
import { defineTool } from "../../tool.js";
import { calleesOf, newCallsIn } from "../relied/callees.js";
import { missingGuards } from "../relied/siblings.js";
import type { Occurrence } from "../resolve/occurrences.js";
import type { Resolver } from "../resolve/resolver.js";
import type { Declaration } from "../source/declarations.js";
import type { ChangedUses } from "../types.js";
import { usesResult, usesSchema } from "./changed-uses.js";

const maxFiles = 40;

export function reliedOnTool(change: Change, resolver: Resolver) {
  return defineTool({
    name: "find_relied_on",
    description: "How the functions that new code calls fail and what they return, and guards that its siblings have.",
    input: z.object({ paths: z.array(z.string()).optional().describe("Only the new code in these files") }),
    output: usesSchema,
    async run({ paths }, signal) {
      const isNew = isAddedIn(change);
      const files = change.files.filter(
        (file) => file.role === "source" && addedLines(file).size && (paths?.includes(file.path) ?? true),
      );
      const guards: ChangedUses[] = [];
      const calls: Occurrence[][] = [];
      for (const changed of files.slice(0, maxFiles)) {
        const file = await resolver.workspace.file(changed.path);
        if (!file) continue;
        guards.push(...(await missingGuards(file, isNew, resolver.workspace)));
        calls.push(newCallsIn(changed, file));
      }
      // A new function in a file that was not asked for is as unseen as an old one.
      const isShown = ({ file, line }: Declaration) => isNew(file.path, line) && (paths?.includes(file.path) ?? true);
      const callees = await calleesOf(calls.flat(), resolver, isShown, signal);
      return usesResult([...guards, ...callees], 4, "New code calls nothing of note in the repository.");
    },
  });
}
