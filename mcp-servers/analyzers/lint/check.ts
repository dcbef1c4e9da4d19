import { flatMapAsync, plural } from "../../../util/index.js";
import type { Check } from "../types.js";
import { brokenSyntax } from "./broken-syntax.js";
import { introduced } from "./introduced.js";
import { linters } from "./linters.js";
import { lintRules, ruleOf } from "./rules.js";
import { lintedVersions, syntaxErrorIn } from "./versions.js";

export const lintChecks: Check[] = linters.map((linter) => ({
  name: linter.name,
  rules: () => lintRules(linter).flatMap((entry) => (entry.id ? ruleOf(entry) : [])),
  async run(context) {
    const { heads, bases } = await lintedVersions(linter, context);
    const broken = await flatMapAsync(heads, (head) => brokenSyntax(linter, head, bases.get(head.file), context));
    const hits = [...broken, ...(await introduced(linter, heads, bases, context))];
    const [unread, ...others] = heads.filter(
      (head) =>
        head.file.role === "source" && syntaxErrorIn(head) && !broken.some(({ path }) => path === head.file.path),
    );
    const more = others.length ? ` and ${plural(others.length, "other file")}` : "";
    return {
      hits: hits.map((hit) => ({ ...hit, tool: linter.name })),
      failures: heads.filter(({ messages }) => !messages).map(({ file }) => `${linter.name} crashed on ${file.path}.`),
      notes: unread ? [`${linter.name} cannot parse ${unread.file.path}${more}, so its rules did not run there.`] : [],
      unchecked: [{ paths: heads.filter(syntaxErrorIn).map(({ file }) => file.path), source: "rule" }],
    };
  },
}));
