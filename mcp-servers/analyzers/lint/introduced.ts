import type { Rule } from "../../../policies/index.js";
import { lineSpan } from "../../../policies/index.js";
import { flatMapAsync, groupBy, newMatches, withoutSpace } from "../../../util/index.js";
import { addedLines, type ChangedFile, isMasked, splitLines } from "../../repo/index.js";
import { maxLineLength } from "../../symbols/index.js";
import { unusedVariables } from "../bindings/unused-variables.js";
import { isAcknowledged } from "../changed-code.js";
import { freshLines } from "../rule-check.js";
import type { CheckContext, Hit } from "../types.js";
import { faultLine, type Linter, type Message } from "./linters.js";
import { entryFor, ruleOf } from "./rules.js";
import { isQuoted, isUndefinedName, judgeUndefined } from "./undefined-names.js";
import { syntaxErrorIn, type Version } from "./versions.js";

interface Match {
  file: ChangedFile;
  message: Message;
  rule: Rule;
  title: string;
  line: number;
  code: string;
  isTouched: boolean;
}

function matchesIn(linter: Linter, version: Version): Match[] {
  const { file, text, messages = [] } = version;
  if (!messages.length || syntaxErrorIn(version)) return [];
  const [lines, added] = [splitLines(text), addedLines(file)];
  return messages.flatMap((message) => {
    const line = message.lines.findLast((each) => added.has(each)) ?? faultLine(message);
    const code = lines[faultLine(message) - 1] ?? "";
    const entry = code.length > maxLineLength ? undefined : entryFor(linter, message, code);
    if (!entry || (file.role === "test" && !entry.tests) || isMasked(message.text) || isAcknowledged(lines, line))
      return [];
    if (isUndefinedName(message) && isQuoted(message, code)) return [];
    const title = entry.keepsTitle ? entry.title : message.text.replace(/\.( Unused .*)?$| \(.* hashes .*/, "");
    return {
      file,
      message,
      rule: ruleOf(entry, message.code),
      title,
      line,
      code: withoutSpace(code),
      isTouched: added.has(line),
    };
  });
}

const isUnread = (version?: Version) => version && (!version.messages || syntaxErrorIn(version));

/** What head has and base had not, wherever the lines are: deleting a use leaves an old variable unused. */
export async function introduced(
  linter: Linter,
  heads: Version[],
  bases: Map<ChangedFile, Version>,
  context: CheckContext,
): Promise<Hit[]> {
  const old = [...bases.values()].flatMap((base) => matchesIn(linter, base));
  const found = heads
    .flatMap((head) => matchesIn(linter, head))
    // Where base could not be read, only the diff can say what is new.
    .filter(({ file, line }) => !isUnread(bases.get(file)) || freshLines(context.change, file).has(line));
  const fresh = newMatches(
    found,
    old,
    ({ isTouched }) => isTouched,
    ({ file, message, code }) => `${file.path} ${message.text} ${code}`,
    ({ message, code }) => `${message.text} ${code}`,
    ({ file, message }) => `${file.path} ${message.text}`,
  );
  // A name that is undefined on ten lines is one fault.
  const faults = groupBy(
    fresh,
    ({ file, message, line }) => `${file.path} ${message.text} ${isUndefinedName(message) || line}`,
  );
  return flatMapAsync([...faults.values()], async (matches) => {
    const { file, message, rule, title, line } = matches[0] as Match;
    const places = [line, ...matches.flatMap((each) => each.message.lines)].map((each) => lineSpan(file.path, each));
    const hit: Hit = {
      ...lineSpan(file.path, line),
      rule,
      title,
      evidence: places,
      helpUrl: message.helpUrl,
      scope: rule.id === unusedVariables.rule.id || isUndefinedName(message) ? "file" : undefined,
    };
    if (!isUndefinedName(message)) return [hit];
    const hadOthers = found.some(
      (each) => each.file === file && isUndefinedName(each.message) && !fresh.includes(each),
    );
    return [await judgeUndefined(hit, file, hadOthers, context)];
  });
}
