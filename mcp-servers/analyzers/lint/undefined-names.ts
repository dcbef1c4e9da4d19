import type { ChangedFile } from "../../repo/index.js";
import { factsOf } from "../../symbols/index.js";
import { missingImports, stillUsed } from "../bindings/broken-imports.js";
import { hunkTouching } from "../changed-code.js";
import { isTemplate } from "../syntax/templates.js";
import type { CheckContext, Hit } from "../types.js";
import type { Message } from "./linters.js";

export const isUndefinedName = ({ code }: Message): boolean => code === "F821";

/** Ruff also reads an annotation in quotes, which Python never evaluates. After a brace, it is an f-string's value. */
export const isQuoted = ({ column }: Message, line: string): boolean =>
  /^[^#"']*["'][^"'{]*$/.test(line.slice(0, column - 1));

/**
 * What to say of a name that Ruff finds undefined in its file. Python can be given names from outside, so it is proven
 * only where nothing hints at that. `hadOthers`: base used undefined names too, and presumably worked.
 */
export async function judgeUndefined(
  hit: Hit,
  file: ChangedFile,
  hadOthers: boolean,
  { change, symbols }: CheckContext,
): Promise<Hit> {
  const name = /`(\w+)`/.exec(hit.title ?? "")?.[1] ?? "";
  const base = file.status === "added" ? undefined : await symbols.file(file.oldPath, "base");
  const [before = [], after = []] = [base, await symbols.file(file.path)].map((side) => side?.importsAs(name));
  const lost =
    base && before.length > after.length && before.find((one) => hunkTouching(file, base.spanOf(one), "base"));
  if (lost) {
    const title = stillUsed(name);
    return { ...hit, rule: missingImports.rule, title, evidence: [...(hit.evidence ?? []), base.spanOf(lost)] };
  }
  const isDoubtful =
    hadOthers ||
    isTemplate(file.path, "") ||
    (await factsOf(file.path)?.checks.mayBeGiven?.(name, file.path, change.head));
  return isDoubtful ? { ...hit, certainty: "lead" } : hit;
}
