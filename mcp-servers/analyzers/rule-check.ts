import { type Rule, ruleSetting } from "../../policies/index.js";
import { flatMapAsync, memoize, withoutSpace } from "../../util/index.js";
import { type Change, type ChangedFile, type FileRole, linesOf } from "../repo/index.js";
import type { SourceFile } from "../symbols/index.js";
import { editedFiles, isWhole } from "./changed-code.js";
import type { Check, CheckContext, Hit } from "./types.js";

/** A hit of the check's own rule. Its title names the thing. */
export type Remark = Omit<Hit, "rule"> & { title: string };

/** A check with one rule, which costs nothing when the config turns that rule off. */
export function ruleCheck(
  rule: Omit<Rule, "certainty">,
  find: (context: CheckContext) => Promise<Remark[]>,
): Check & { rule: Rule } {
  const certain: Rule = { ...rule, certainty: "certain" };
  return {
    name: rule.id,
    rule: certain,
    rules: () => [certain],
    async run(context) {
      if (ruleSetting(rule.id, context.policy.config) === "off") return { hits: [] };
      return { hits: (await find(context)).map((remark) => ({ ...remark, rule: certain })) };
    },
  };
}

/** Runs on each changed file with one of these roles that still exists. */
export const eachFile =
  (roles: FileRole[], find: (file: ChangedFile, context: CheckContext) => Promise<Remark[]> | Remark[]) =>
  (context: CheckContext): Promise<Remark[]> =>
    flatMapAsync(editedFiles(context, roles), (file) => find(file, context));

/** Runs on each changed file that has a grammar and is known in full. Tests are left out unless `roles` has them. */
export const eachSource = (
  find: (source: SourceFile, file: ChangedFile, context: CheckContext) => Promise<Remark[]> | Remark[],
  roles: FileRole[] = ["source"],
) =>
  eachFile(roles, async (file, context) => {
    const source = isWhole(context, file) ? await context.symbols.file(file.path) : undefined;
    if (!source) return [];
    return (await find(source, file, context)).filter(({ fromLine }) => !source.inTests(source.startOfLine(fromLine)));
  });

const freshByChange = memoize((change: Change) => {
  const removed = new Set(change.files.flatMap((each) => linesOf(each, "-").map(({ text }) => withoutSpace(text))));
  return memoize((file: ChangedFile) => {
    const fresh = linesOf(file, "+").filter(({ text }) => !removed.has(withoutSpace(text)));
    return new Map(fresh.map(({ newLine, text }) => [newLine, text]));
  });
}, new WeakMap());

/** The added lines, by number, less those that the change only moved or indented. */
export const freshLines = (change: Change, file: ChangedFile): Map<number, string> => freshByChange(change)(file);
