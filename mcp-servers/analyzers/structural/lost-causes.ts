import type { SgNode } from "@ast-grep/napi";
import { lineOf, rangeOf, spanOf } from "../../symbols/index.js";
import { unusedOnPurpose } from "../bindings/unused-on-purpose.js";
import { mentions } from "../mentions.js";
import { eachSource, freshLines, ruleCheck } from "../rule-check.js";

const catchAll = /^catch\s*\(\s*(?:final\s+)?(?:\\|System\.)?(?:Exception|Throwable) ([$a-z]\w*)\s*\)/;
/** The message alone has neither the type nor the stack trace. */
const readsMessage = /^((\.|->)getMessage\(\)|\.Message\b)/;

export const lostCauses = ruleCheck(
  {
    id: "lost-cause",
    title: "An exception is replaced and its cause is lost",
    category: "defect",
    severity: "low",
    cwe: 390,
    rationale: "Any failure can arrive here, and nothing records where it came from.",
    remedy: "Pass the exception on as the cause of the new one.",
  },
  eachSource((source, file, { change }) => {
    const fresh = freshLines(change, file);
    const mayCatch = [...fresh.values()].some((text) => text.includes("catch"));
    const kind = source.facts.checks.catchClause;
    if (!mayCatch || !kind) return [];
    const codeOf = (node?: SgNode | null) => (node ? source.code.slice(rangeOf(node).start, rangeOf(node).end) : "");
    return source.root.findAll({ rule: { kind } }).flatMap((node) => {
      const code = codeOf(node);
      const [header = "", name] = catchAll.exec(code) ?? [];
      if (!name || unusedOnPurpose.test(name) || !fresh.has(lineOf(node)) || !/\bthrow new\b/.test(code)) return [];
      // A fallback with a catch of its own reports its own failure.
      if (/\bcatch\b/.test(code.slice(header.length))) return [];
      // Parsing fails for one reason only, which a new exception can say as well.
      if (/[pP]arse/.test(codeOf(node.parent()?.field("body")))) return [];
      const body = node.text().slice(header.length);
      if (!mentions(body, name, source).every((at) => readsMessage.test(body.slice(at + name.length)))) return [];
      const title = `\`${name}\` is replaced by an exception that does not carry it`;
      return { ...spanOf(source.path, node), title, oncePer: "file" as const };
    });
  }),
);
