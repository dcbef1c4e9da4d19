import { posix } from "node:path";
import { endsInPath, escapeRegex } from "../../../../util/index.js";
import type { Snapshot } from "../../../repo/index.js";
import { hasWord } from "../../source/expressions.js";
import { anyLetters } from "../../source/letters.js";
import { type CheckFacts, type ImportFacts, onlyDefines, statementOf } from "../facts/checks.js";
import { moduleNamed, packageFile, submoduleName } from "./modules.js";

/** The commonly imported part of the standard library, less `readline` and others that act when loaded. */
const inertModules = new Set(
  `abc argparse ast asyncio base64 bisect calendar collections concurrent configparser contextlib copy csv dataclasses
  datetime decimal enum errno fnmatch functools glob gzip hashlib heapq hmac html http importlib inspect io itertools json
  logging math multiprocessing operator os pathlib pickle platform pprint queue random re secrets shlex shutil signal
  socket sqlite3 ssl statistics string struct subprocess sys tarfile tempfile textwrap threading time traceback types
  typing typing_extensions unicodedata unittest urllib uuid warnings weakref zipfile`.split(/\s+/),
);

/** Code that can add names to a module at run time, and read them. */
export const makesNames = /\b(globals|locals|vars)\(\)|(?<!\.)\bexec(file)?\(|\bsys\.(modules|meta_path)\b/;

/** A file that makes its names, a notebook or a fragment that is run inside another, or a name that is made a built-in. */
async function mayBeGiven(name: string, path: string, head: Snapshot): Promise<boolean> {
  const text = (await head.read(path)) ?? "";
  const isFragment = !/^\s*(import|from|def|class) /m.test(text) && /settings|conf|SCons|\.proj/i.test(path);
  if (isFragment || makesNames.test(text) || /^# (Databricks|MAGIC|%run)/m.test(text)) return true;
  return (await head.search({ patterns: ["builtins"] })).some((line) => hasWord(line.text, name));
}

const importFacts: ImportFacts = {
  usedInFile(imported, source) {
    const { local, module, member, start } = imported;
    const { path, text, code } = source;
    const statement = statementOf(imported, source);
    // Tools read these files' names by convention, and a file of nothing but imports is there to pass them on.
    const isExport =
      endsInPath(path, packageFile) ||
      /(^|\/)(conftest|_?compat|[aw]sgi|conf|settings|settings\/\w+)\.py$|\.pyi$/.test(path) ||
      statement.includes(`${local} as ${local}`) ||
      !/^(def|class|async|if) |^\w[\w.]*\(/m.test(text);
    // One under `try` probes whether a package is there, and a dotted one often loads a plugin.
    const isProbe = /try:\s*\n(\s+(import|from) .*\n)*\s*$/.test(text.slice(Math.max(0, start - 400), start));
    const isPlugin = !member && statement.includes(".");
    const byReflection = makesNames.test(code) || /(?<!\.)\beval\(/.test(code);
    return module === "__future__" || isExport || isProbe || isPlugin || byReflection || /noqa/.test(statement);
  },
  /** Every name of a module can be imported from it, patched in a test, or named as an entry point. */
  async usedElsewhere({ local }, { path }, { snapshot: head }) {
    const module = posix.basename(path, ".py");
    const stem = escapeRegex(module);
    const naming = await head.search({ patterns: [module], wholeWord: true });
    const taken = [
      `\\b${stem}[.:]${local}\\b`,
      `\\b${stem}\\s+import\\s+(\\*|(\\([^)]*|(.*\\\\\\n)*.*)\\b${local}\\b)`,
      `\\b${stem} as (?<alias>\\w+)[^]*\\b\\k<alias>\\.${local}\\b`,
      `\\b${stem},\\s*["']${local}["']`,
    ];
    for (const other of new Set(naming.map((line) => line.path))) {
      const text = other === path ? undefined : await head.read(other);
      if (text && taken.some((pattern) => anyLetters(pattern).test(text))) return true;
    }
    return false;
  },
  async canGo({ module, member }, isLoadedAnyway, source, workspace) {
    if (inertModules.has(module.replace(/\..*/, ""))) return true;
    const fileOf = async (name: string) => (await moduleNamed(workspace, source.path, name))?.path;
    // `from package import name` may load a module of that name.
    const own = member && (await fileOf(submoduleName(module, member)));
    if (own) return onlyDefines(workspace, own);
    if (isLoadedAnyway) return true;
    const path = await fileOf(module);
    return !!path?.endsWith(".py") && !endsInPath(path, packageFile) && onlyDefines(workspace, path);
  },
  mayBeForEffect: () => true,
  // Neither a block nor the list of `from x import ()` may be left empty.
  holdsFileTogether(imported, staying, source) {
    const { start } = imported;
    const text = source.textOfLines(source.lineAt(start));

    return (
      (source.importsAlone(imported) && /^\s/.test(text)) ||
      (/[(\\]$/.test(text) && !staying.some((each) => each.start === start))
    );
  },
};

export const checks: CheckFacts = {
  rulePacks: ["python"],
  spacingMatters: true,
  syntaxFaults: ["bracket"],
  imports: importFacts,
  locals: {},
  mayBeGiven,
  isPrivate: undefined,
  naming: { functions: "snake_case", hasStyle: ({ kind }) => kind === "function" },
  routes: [
    { pattern: /@[\w.]+\.(?:VERB|route|api_route|websocket)\(\s*PATH/ },
    { pattern: /\b(?:url_)?prefix\s*=\s*(?=.\/)PATH/, open: true },
    { pattern: /\bpath\(\s*PATH\s*,(?!\s*include)/, when: /urlpatterns/ },
    { pattern: /\bpath\(\s*PATH\s*,\s*include/, when: /urlpatterns/, open: true },
  ],
  settingsClass: {
    when: /\(BaseSettings\)/,
    prefix: /env_prefix\s*=\s*["'](\w+)/,
    field: /^ {4}(?<name>[a-z]\w*_\w+):\s/gm,
  },
  wireName: /\b(?:serialization_)?alias="(?<name>\w[\w-]*)/g,
};
