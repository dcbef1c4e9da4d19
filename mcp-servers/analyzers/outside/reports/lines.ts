import { stripVTControlCharacters } from "node:util";
import { syntaxCodes, toolNames } from "../programs.js";
import { type Diagnostic, positive, type Report, severityOf, stepAt } from "./types.js";

/** A time of day has the same shape, so a path does not end in a number that stands alone. */
const located =
  /^(?<path>(?:[A-Za-z]:)?[^:"|]+)(?<!(?:^|[\s[T])\d+):(?<line>\d+)(?:(?::\d+)+:?|:)\s*(?<rest>[^\s:].*)$/;
/** Ruff and rustc put the place below the message. */
const placeBelow = /^(.+)\r?\n *--> (.+:\d+:\d+)$/gm;
const level = /^(?:fatal )?(error|warning|note|help|info|style|hint)(?:\[(\w+)\])?:\s*/i;
/** Where tools put the rule: `E501 text`, `text [Error/no-undef]`, `text [arg-type]` or `text (errcheck)`. */
const leadingId = new RegExp(String.raw`^([A-Z]{1,5}\d{3,4}|${syntaxCodes.ruff}):? (?:\[\*\] )?`);
const trailingId = /\s+(?:\[(?:(Error|Warning)\/)?([\w@/.,=-]+)\]|\(([A-Za-z][\w-]+)\))$/;
const cleanRun = /^(All checks passed!|Success: no issues found.*|0 issues\.)$/m;
const crash =
  /^(Traceback \(most recent call last\):|panic: .*|Oops! Something went wrong.*|Found .*\(errors prevented further checking\))$/m;

/** `file:line:column: message`, as most compilers and linters print it. Other lines, such as quoted code, are skipped. */
export function readLines(output: string): Report | undefined {
  const text = stripVTControlCharacters(output).replace(placeBelow, "$2: $1");
  const diagnostics: Diagnostic[] = [];
  for (const row of text.split(/[\r\n]+/)) {
    const { path, line, rest = "" } = located.exec(row.slice(0, 2000).trim())?.groups ?? {};
    if (!path) continue;
    const [prefix = "", word, bracketedId] = level.exec(rest) ?? [];
    const previous = diagnostics.at(-1);
    const [leading = "", code] = leadingId.exec(rest.slice(prefix.length)) ?? [];
    const [trailing = "", eslintLevel, id, name] = (!code && trailingId.exec(rest)) || [];
    // A note without a rule of its own goes on from the line before.
    if ((word === "note" || word === "help") && previous && !id) {
      previous.related?.push(...stepAt(path, line));
      continue;
    }
    diagnostics.push({
      tool: eslintLevel && toolNames.eslint,
      ruleId: code ?? bracketedId ?? id ?? name ?? "report",
      message: rest.slice(prefix.length + leading.length, rest.length - trailing.length),
      severity: severityOf(word ?? eslintLevel),
      isUngraded: !word,
      path,
      fromLine: positive(line),
      related: [],
    });
  }
  if (!diagnostics.length && !cleanRun.test(text)) return undefined;
  const cause = crash.exec(text)?.[0];
  return { diagnostics, failures: cause ? [{ cause }] : [] };
}
