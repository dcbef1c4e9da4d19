import { lineSpan } from "../../../policies/index.js";
import { type Declaration, docStart, parametersIn, sharedWords } from "../../symbols/index.js";
import { hunkTouching } from "../changed-code.js";
import { mentions } from "../mentions.js";
import { type Named, newInHead } from "../new-in-head.js";
import { ruleCheck } from "../rule-check.js";

export const staleDocs = ruleCheck(
  {
    id: "stale-doc",
    title: "A doc comment names something that is not there",
    category: "maintainability",
    severity: "low",
    rationale: "Readers and generated docs are told of a name that the code does not have.",
    remedy: "Bring the comment in line with the declaration.",
  },
  newInHead((source, file) =>
    source.declarations
      .filter((each) => each.kind === "function" || (each.kind === "type" && source.facts.checks.docsOpenWithName))
      .flatMap((declaration) => {
        const fromLine = docStart(declaration);
        if (!hunkTouching(file, { fromLine, toLine: source.lineAt(declaration.end) }, source.side)) return [];
        return source.facts.checks.docsOpenWithName
          ? wrongSubject(declaration, fromLine)
          : goneParameters(declaration, fromLine);
      }),
  ),
);

function goneParameters(declaration: Declaration, fromLine: number): Named[] {
  const { file, name, header, headerEnd, body } = declaration;
  const docstring = /^\s*r?("""|''')[\s\S]*?\1/.exec(file.text.slice(headerEnd, declaration.end))?.[0];
  const [first, last] = docstring
    ? [file.lineAt(headerEnd), file.lineAt(headerEnd + docstring.length)]
    : [fromLine, declaration.line - 1];
  const doc = first > last ? "" : file.textOfLines(first, last);
  // Destructured and variadic parameters, and overloads, are documented under names of their own.
  if (/\(\s*[{[]|,\s*[{[]|\.\.\.|\*\*/.test(header) || /@(overload|callback|typedef)/.test(doc)) return [];
  if (file.facts.readsAllArguments?.test(body)) return [];
  return parametersIn(doc, declaration).flatMap(({ name: documented, at }) => {
    if (mentions(header, documented, file).length) return [];
    return {
      ...lineSpan(file.path, file.lineAt(file.rangeOfLine(first).start + at)),
      name: documented,
      title: `The doc of \`${name}\` describes \`${documented}\`, which is not a parameter`,
      evidence: [lineSpan(file.path, declaration.line)],
    };
  });
}

function wrongSubject({ file, name, line }: Declaration, fromLine: number): Named[] {
  const text = file.textOfLines(fromLine);
  const subject = /^\/\/ (\w*[a-z][A-Z]\w*) [a-z]+s\b/.exec(text)?.[1];
  if (fromLine === line || !subject || subject === name || file.code.includes(subject)) return [];
  if (!sharedWords(subject, name).length) return [];
  const title = `The doc of \`${name}\` calls it \`${subject}\``;
  return [
    {
      ...lineSpan(file.path, fromLine),
      name: subject,
      title,
      suggestion: text.replace(subject, name),
      evidence: [lineSpan(file.path, line)],
    },
  ];
}
