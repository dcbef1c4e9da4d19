import type { Rule } from "../../policies/index.js";
import { flatMapAsync } from "../../util/index.js";
import type { Change, ChangedFile, FileRole } from "../repo/index.js";
import type { SourceFile } from "../symbols/index.js";
import { changedFiles, inInlineTest, isWhole, withoutSpace } from "./changed-code.js";
import { ruleSetting } from "./rule-setting.js";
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
  async (context: CheckContext): Promise<Remark[]> => {
    const files = changedFiles(context, roles).filter(({ status }) => status !== "deleted");
    return flatMapAsync(files, (file) => find(file, context));
  };

/** Runs on each changed file that has a grammar and is known in full. Tests are left out unless `roles` has them. */
export const eachSource = (
  find: (source: SourceFile, file: ChangedFile, context: CheckContext) => Promise<Remark[]> | Remark[],
  roles: FileRole[] = ["source"],
) =>
  eachFile(roles, async (file, context) => {
    const source = isWhole(context, file) ? await context.symbols.file(file.path) : undefined;
    if (!source) return [];
    return (await find(source, file, context)).filter(({ fromLine }) => !isTestCode(source, fromLine));
  });

function isTestCode(source: SourceFile, line: number): boolean {
  const { start, end } = source.rangeOfLine(line);
  const item = source.root.children().find((node) => node.range().start.index <= end && start < node.range().end.index);
  return item !== undefined && inInlineTest(source.path, item);
}

const freshByChange = new WeakMap<Change, Map<ChangedFile, Map<number, string>>>();

/** The added lines, by number, less those that the change only moved or indented. */
export function freshLines(change: Change, file: ChangedFile): Map<number, string> {
  let fresh = freshByChange.get(change);
  if (!fresh) {
    const linesOf = ({ hunks }: ChangedFile, wanted: string) =>
      hunks.flatMap(({ lines }) => lines.filter(({ kind }) => kind === wanted));
    const removed = new Set(change.files.flatMap((each) => linesOf(each, "-").map(({ text }) => withoutSpace(text))));
    const freshOf = (each: ChangedFile) =>
      new Map(
        linesOf(each, "+")
          .filter(({ text }) => !removed.has(withoutSpace(text)))
          .map(({ newLine, text }) => [newLine, text]),
      );
    fresh = new Map(change.files.map((each) => [each, freshOf(each)]));
    freshByChange.set(change, fresh);
  }
  return fresh.get(file) ?? new Map();
}

export const lineSpan = (path: string, line: number) => ({ path, fromLine: line, toLine: line });

export function lineOf(source: SourceFile, line: number, view: "text" | "code" = "text"): string {
  const { start, end } = source.rangeOfLine(line);
  return source[view].slice(start, end);
}
