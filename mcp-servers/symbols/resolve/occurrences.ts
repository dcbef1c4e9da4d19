import { posix } from "node:path";
import { familyOf } from "../languages/index.js";
import type { Declaration } from "../source/declarations.js";
import { type Call, callAfter, offsetsOf } from "../source/expressions.js";
import type { SourceFile } from "../source/source-file.js";
import { looksLikeComment } from "../source/words.js";
import { type Meaning, unknown } from "./meaning.js";
import type { Resolver } from "./resolver.js";
import { closeness, pathsOf, type Workspace } from "./workspace.js";

/** A name in code that does not declare it. */
export interface Occurrence {
  file: SourceFile;
  /** As written here, which under an alias is not the declared name. */
  name: string;
  at: number;
  end: number;
  line: number;
  call: Call | undefined;
}

export function occurrencesIn(file: SourceFile, name: string): Occurrence[] {
  const declaredAt = new Set(file.declarations.filter((found) => found.name === name).map(({ nameAt }) => nameAt));
  return offsetsOf(file, name)
    .filter((at) => !declaredAt.has(at))
    .map((at) => ({
      file,
      name,
      at,
      end: at + name.length,
      line: file.lineAt(at),
      call: callAfter(file, at + name.length),
    }));
}

/** What other files call a module when they import it. */
export function moduleName(path: string): string {
  const stem = posix.basename(path).replace(/\.[^.]*$/, "");
  return /^(index|__init__|mod|lib)$/.test(stem) ? posix.basename(posix.dirname(path)) : stem;
}

/** Whether only its own file can name it. */
export const isPrivate = ({ prefix, local, file, name, owner }: Declaration): boolean =>
  local ||
  name.startsWith("#") ||
  (/\bprivate\b(?!\s+protected)/.test(prefix) &&
    file.language !== "csharp" &&
    file.language !== "php" &&
    file.language !== "ruby") ||
  (file.language === "c" && file.path.endsWith(".c") && owner === undefined && /\bstatic\b/.test(prefix));

/**
 * Where a declaration's name, or an alias of it, stands in code. When more than `maxFiles` files hold the name, those
 * that also name its type or module are read, and `unread` counts the rest.
 */
export async function occurrencesOf(workspace: Workspace, target: Declaration, maxFiles: number) {
  const { path, facts } = target.file;
  const name = target.isConstructor ? (target.owner ?? target.name) : target.name;
  const home = await workspace.file(path);
  const exportedAs = [home, target.file]
    .flatMap((file) => file?.imports ?? [])
    .filter((item) => item.member === name && !item.module);
  const names = new Set([name, ...exportedAs.map(({ local }) => local)]);
  const occurrences: Occurrence[] = [];
  let unread = 0;
  for (const wanted of names) {
    const lines = isPrivate(target) ? [] : await workspace.mentions(wanted === "default" ? moduleName(path) : wanted);
    const inCode = lines.filter((match) => familyOf(match.path) === facts.family && !looksLikeComment(match.text));
    let paths = [...new Set([path, ...pathsOf(inCode)])].filter((other) => !workspace.deleted.has(other));
    if (paths.length > maxFiles) {
      const anchor = target.owner ?? moduleName(path);
      const texts = await Promise.all(paths.map((other) => workspace.read(other)));
      const scores = new Map(
        paths.map((other, index) => [other, closeness(other, path) + (texts[index]?.includes(anchor) ? 100 : 0)]),
      );
      unread += paths.length - maxFiles;
      paths = paths.sort((a, b) => (scores.get(b) ?? 0) - (scores.get(a) ?? 0)).slice(0, maxFiles);
    }
    for (const file of await Promise.all(paths.map((other) => workspace.file(other)))) {
      if (!file) continue;
      const renames =
        target.owner !== undefined && !target.isConstructor
          ? []
          : file.imports.filter((item) => item.member === wanted && item.local !== wanted);
      const imported = renames.filter((item) => wanted !== "default" || item.module.includes(moduleName(path)));
      for (const item of imported)
        if (item.exported && item.local !== "default" && names.size < 6) names.add(item.local);
      const locals = new Set([wanted, ...imported.map(({ local }) => local)]);
      locals.delete("default");
      for (const local of locals) occurrences.push(...occurrencesIn(file, local));
    }
  }
  const distinct = new Map(occurrences.map((found) => [`${found.file.path} ${found.at}`, found]));
  return { occurrences: [...distinct.values()], unread };
}

/** What an occurrence refers to. In an import statement that is what it imports. */
export async function meaningOf(resolver: Resolver, { file, name, at, end, call }: Occurrence): Promise<Meaning> {
  const item = file.imports.find(
    (found) => found.start <= at && at < found.end && (found.member ?? found.local) === name,
  );
  if (item && file.inImport(at)) return (await resolver.names.imported(file, item)) ?? unknown;
  const before = file.code.slice(Math.max(at - 200, 0), at);
  const isType =
    /\b(new|extends|implements|instanceof)\s+[\w.\\]*$/.test(before) ||
    (file.language === "php" && file.code.startsWith("::", end));
  return resolver.meaningAt(file, end, isType ? "type" : call ? "call" : "any");
}
