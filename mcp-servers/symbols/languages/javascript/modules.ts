import { join, posix } from "node:path";
import { escapeRegex } from "../../../../util/index.js";
import { type Meaning, outside, unknown } from "../../resolve/meaning.js";
import type { Workspace } from "../../resolve/workspace.js";
import { partner, splitText } from "../../source/brackets.js";
import { offsetsOf } from "../../source/expressions.js";
import { anyLetters } from "../../source/letters.js";
import type { SourceFile } from "../../source/source-file.js";
import type { Libraries } from "../facts/libraries.js";
import type { Import, ModuleFacts } from "../facts/modules.js";
import { endings, typings } from "./extensions.js";
import { splitSpecifier, stemsOf } from "./settings.js";

/** `{ a, b as c }`, or `{ a, b: c }` after `require`. */
const specifiers = (list: string | undefined, module: string): Import[] =>
  (list?.split(",") ?? []).flatMap((item) => {
    const [, member, alias] =
      anyLetters(/^\s*(?:type\s+)?([\w$]+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?\s*$/).exec(item) ?? [];
    return member ? [{ local: alias ?? member, module, member }] : [];
  });

function readImport(text: string): Import[] {
  const [, clause = "", module] =
    /^import\s*(?:type\s+)?([^'"]*?)\s*(?:from|=\s*require\()?\s*['"](.*?)['"]/.exec(text) ?? [];
  if (module === undefined) return [];
  const first = anyLetters(/^[\w$]+/).exec(clause)?.[0];
  const all = anyLetters(/\*\s*as\s+([\w$]+)/).exec(clause)?.[1];
  return [
    ...(clause ? [] : [{ local: "", module }]),
    ...(first ? [{ local: first, module, member: "default" }] : []),
    ...(all ? [{ local: all, module }] : []),
    ...specifiers(/\{([^}]*)\}/.exec(clause)?.[1], module),
  ];
}

/** An empty module is the file itself. */
function readExport(text: string): Import[] {
  const [, list, all, alias, module = ""] =
    anyLetters(/^export\s*(?:type\s*)?(?:\{([^}]*)\}|(\*)(?:\s*as\s+([\w$]+))?)(?:\s*from\s*['"](.*?)['"])?/).exec(
      text,
    ) ?? [];
  const main = anyLetters(
    /^export\s+default\s+(?:(?:abstract\s+)?class\s+(?!extends\b)|(?:async\s+)?function[\s*]+|(?=[\w$]+;?$))([\w$]+)/,
  ).exec(text);
  const found = all ? [{ local: alias ?? "*", module }] : specifiers(list, module);
  if (main) found.push({ local: "default", module: "", member: main[1] });
  else if (/^export\s+default\b/.test(text))
    found.push({ local: "default", module: "", member: "default", unnamed: true });
  return found.map((item) => ({ ...item, exported: true }));
}

function readRequire(text: string): Import[] {
  const [, list, local, module] =
    anyLetters(/^(?:\{([^}]*)\}|([\w$]+))\s*=\s*(?:require|await\s+import)\(\s*['"]([^'"]*)['"]\s*\)$/).exec(text) ??
    [];
  if (module === undefined) return [];
  return local ? [{ local, module }] : specifiers(list, module);
}

function readCommonExport(text: string): Import[] {
  const [, whole] =
    anyLetters(/^module\.exports\s*=\s*(?:new )?([\w$]+)(?:(?<=new [\w$]+)\([^()]*\))?$/).exec(text) ?? [];
  if (whole) return [{ local: "default", module: "", member: whole, exported: true, whole: true }];
  const [, local, list, member] =
    anyLetters(/^(?:module\.)?exports(?:\.([\w$]+))?\s*=\s*(?:\{([^{}]*)\}|([\w$]+))$/).exec(text) ?? [];
  const found = member
    ? [{ local: local ?? "default", module: "", member }]
    : specifiers(local ? undefined : list, "").map((item) => ({
        ...item,
        local: item.member ?? "",
        member: item.local,
      }));
  return found.map((item) => ({ ...item, exported: true }));
}

/** A name counts unless it is plainly declared, and no export holds it. */
function mayExport(file: SourceFile, name: string): boolean {
  const isPrivate = file.declarations.some((one) => one.name === name && !one.parent) && !typings.test(file.path);
  const listed = anyLetters(`\\bexports?\\b[^;(]*\\b${escapeRegex(name)}\\b`);
  return isPrivate
    ? listed.test(file.code.replace(/^export default .*|^export [^{\n]*[=(].*/gm, ""))
    : offsetsOf(file, name).length > 0;
}

function exportsValue({ code }: SourceFile, name: string): boolean {
  if (name === "default") return /\bexport\s+default\b|\bmodule\.exports\s*=\s*[^\s{=]/.test(code);
  const keys = [...code.matchAll(/(?<=\bexports\s*=\s*)\{/g)].flatMap(({ index }) =>
    splitText(code.slice(index + 1, partner(code, index))),
  );
  const word = escapeRegex(name);
  const isKey = anyLetters(`^(async\\s+)?${word}\\s*([:(]|$)`);
  return keys.some((key) => isKey.test(key)) || new RegExp(`\\bexports\\.${word}\\s*=[^=]`).test(code);
}

async function soleExport(workspace: Workspace, path: string): Promise<string | undefined> {
  const file = (await workspace.text(path)).includes("module.exports") && (await workspace.file(path));
  return file && offsetsOf(file, "exports").length === 1 ? file.imports.find(({ whole }) => whole)?.member : undefined;
}

const platforms = [".native", ".ios", ".android", ".web"];

export async function locate(workspace: Workspace, from: string, specifier: string): Promise<Meaning> {
  const { stems, isOurs } = await stemsOf(workspace, from, specifier);
  // Bundlers prefer the variant for the platform that they build for.
  const ownPlatform = platforms.filter((platform) => posix.basename(from).includes(`${platform}.`));
  const ends = [...ownPlatform, "", ...platforms].flatMap((platform) => endings.map((end) => platform + end));
  const { byFolder } = await workspace.index();
  const candidates = stems.flatMap((stem) => {
    const bare = stem.replace(/\.[mc]?jsx?$|\/$/, "");
    // Most places are guesses, and have no folder.
    if (!byFolder.has(bare) && !byFolder.has(posix.dirname(bare))) return [];
    // `.` and `./cart/` mean a folder, even beside a file of its name.
    if (/(^|\/)\.{0,2}$/.test(specifier)) return ends.map((end) => posix.join(bare, "index") + end);
    const starts = byFolder.has(bare) ? [bare, posix.join(bare, "index")] : [bare];
    return [stem, ...starts.flatMap((start) => ends.map((end) => start + end))];
  });
  const path = await workspace.firstOf(candidates);
  if (path) return { is: "module", path };
  return isOurs || /^(@\/|[~#$])/.test(specifier) ? unknown : outside;
}

const nodeModules: Libraries = {
  marker: "node_modules",
  within: { folder: "node_modules" },
  places: (library, project) =>
    ["", "@types"].map((scope) => join(project, "node_modules", scope, splitSpecifier(library)[0])),
};

export const modules: ModuleFacts = {
  modules: "file",
  folderFiles: ["index"],
  imports: {
    import_statement: readImport,
    export_statement: readExport,
    variable_declarator: readRequire,
    assignment_expression: readCommonExport,
  },
  manifests: /^package\.json$/,
  libraries: [nodeModules],
  loads: {
    // One dot makes it a member, and three spread it.
    pattern:
      /(?<![\w$])(?<!(?<!\.\.)\.)(?:(?:from|import)\s*["']([^"'\n]+)["']|(?:import|require)\(\s*["']([^"'\n]+)["']\s*[,)])/g,
    async places(workspace, _, { name }, from) {
      const { stems, isOurs } = await stemsOf(workspace, from, name);
      return isOurs ? stems : [];
    },
  },
  isExported: ({ prefix }) => /\bexport\b(?!\s+default)|\bexports\./.test(prefix),
  locate,
  typings,
  importsPaths: true,
  exportLists: {
    mayExport,
    exportsValue,
    soleExport,
    isOwnDefault: (text) => /\bexports\b\s*[.=]|\bexport\s*=/.test(text),
    // `require` gives undefined for a name that is not there, which shows only when it is used.
    isHarmless: (file, { local, start, end }) =>
      /\brequire\(/.test(file.code.slice(start, end)) && offsetsOf(file, local).every((at) => file.inImport(at)),
  },
};
