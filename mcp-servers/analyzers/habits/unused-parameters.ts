import type { Declaration } from "../../symbols/index.js";
import { hunkTouching } from "../changed-code.js";
import { escaped, habit, lineSpan } from "./habit.js";
import { mentions, type Named, newInHead } from "./left-unused.js";
import { inMacro, isBroken, isPrivate, readsByReflection } from "./unused-variables.js";

export const unusedParameters = habit(
  {
    id: "unused-parameter",
    title: "A parameter is never used",
    category: "maintainability",
    severity: "low",
    rationale: "Callers pass a value in the belief that it has an effect.",
    remedy: "Use it, or remove it from the function and its callers.",
  },
  newInHead((source, file) =>
    source.declarations
      .filter((each) => each.kind === "function" && hunkTouching(file, source.spanOf(each), source.side))
      .flatMap(unusedIn),
  ),
);

function unusedIn(declaration: Declaration): Named[] {
  const { file, name, nameAt, headerEnd, end } = declaration;
  const code = file.code.slice(headerEnd, end);
  const isStub = code.trim().split("\n").length < 3 || /NotImplemented|Unsupported|todo!|unimplemented!/.test(code);
  if (isStub || readsByReflection(code) || (file.language === "ruby" && /\bsuper\b/.test(code))) return [];
  // Strings can use a name; a Python docstring only describes it.
  const text = file.text.slice(nameAt + name.length, end).replace(/(?<=:\n\s*)"""[\s\S]*?"""/, "");
  const unused = (declaration.parameters ?? []).filter(
    (each) =>
      each.role !== "self" &&
      /^(?!_|unused|ignore)\w+$/i.test(each.name.replace(/^\$/, "")) &&
      mentions(text, each.name).length === 1,
  );
  if (!unused.length || !ownsItsSignature(declaration) || isBroken(declaration.node)) return [];
  return (
    unused
      // In Go, an unused context is kept on purpose; in C, a lone type can be taken for a name.
      .filter(
        (each) =>
          !/context\.Context/.test(each.type) && (each.type || file.facts.family !== "c") && !inMacro(file, each.name),
      )
      .map((each) => ({
        ...lineSpan(file.path, file.lineAt(nameAt + name.length + (mentions(text, each.name)[0] ?? 0))),
        name: each.name,
        title: `The parameter \`${each.name}\` of \`${name}\` is never used`,
      }))
  );
}

/**
 * An override, a callback or a handler takes what its contract says. So the function must be free or private,
 * be called in this file, and never be passed as a value.
 */
function ownsItsSignature(declaration: Declaration): boolean {
  const { file, name, owner, prefix, isConstructor } = declaration;
  if (
    isConstructor ||
    /@|#\[|\boverride\b|\bextern\b/.test(prefix) ||
    file.declarations.some((other) => other !== declaration && other.name === name)
  )
    return false;
  const isFree =
    owner === undefined &&
    !declaration.parent &&
    !/:\s*[\w.<>]+\s*=/.test(
      file.code.slice(declaration.nameAt, declaration.nameAt + name.length + 40).split("(")[0] ?? "",
    );
  if (!(isPrivate(declaration) || (isFree && file.facts.family !== "c"))) return false;
  // A file for one platform, or a conditional block, has a twin that may need the parameter.
  if (/_(windows|darwin|linux|unix|other)\.go$/.test(file.path) || /^\/\/go:build|#\[cfg\((?!test)/m.test(file.text))
    return false;
  const uses = [...file.code.matchAll(new RegExp(`(?<![\\w$])${escaped(name)}(?![\\w$])(\\s*[(<])?`, "g"))].filter(
    ({ index }) => index !== declaration.nameAt,
  );
  return uses.length > 0 && uses.every((use) => use[1]);
}
