import { posix } from "node:path";
import { escapeRegex, flatMapAsync, foldersAbove, unique } from "../../../../util/index.js";
import { nearestFirst, stemOf } from "../../paths.js";
import { manifestsNamed, perWorkspace } from "../../resolve/manifests.js";
import { type Module, outside } from "../../resolve/meaning.js";
import type { Workspace } from "../../resolve/workspace.js";
import { anyLetters } from "../../source/letters.js";
import type { Load, SourceFile } from "../../source/source-file.js";
import { capturesOf } from "../../source/words.js";
import type { Import, ModuleFacts } from "../facts/modules.js";
import { libraries } from "./libraries.js";

const { dirname, join } = posix;
const manifestNames = ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"];
export const pythonManifest = new RegExp(`^(${manifestNames.map(escapeRegex).join("|")})$`);
export const packageFile = "__init__.py";
const extendsPackage = /\b(__path__|declare_namespace|sys\.(modules|meta_path))\b/;

const items = (list: string) =>
  list
    .replace(/[()\\]/g, "")
    .split(",")
    .map((item) => item.trim().split(/\s+as\s+/))
    .filter(([name]) => name);

function readFrom(text: string): Import[] {
  const [, module = "", list = ""] = anyLetters(/^from\s*([\w.]+)\s+import\b(.*)$/s).exec(text) ?? [];
  return items(list).map(([member = "", alias]) =>
    member === "*"
      ? { local: "*", module, exported: true }
      : { local: alias ?? member, module, member, exported: true },
  );
}

/** What `from package import name` loads if the name is a module's. */
export const submoduleName = (module: string, member: string): string => module.replace(/(?<!\.)$/, ".") + member;

/** The whole names of the modules that a text may load, read without parsing it. */
export function modulesImportedIn(text: string): string[] {
  const statements = text.matchAll(
    anyLetters(/(?:^|;)[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*\)|(?:\\\n|[^\n;#])*)/gm),
  );
  return [...statements].flatMap(([, from, list = ""]) => {
    const names = items(list.replace(/#.*/g, "")).flatMap(([name = ""]) =>
      anyLetters(/^[\w.]+$/).test(name) ? name : [],
    );
    return from ? [from, ...names.map((name) => submoduleName(from, name))] : names;
  });
}

/** The folders that projects import from: their own, `src`, and those that their settings name. */
const projectRoots = perWorkspace(async (workspace) => {
  const names = [...manifestNames, "pytest.ini", "manage.py"];
  const projects = [
    { folder: ".", text: "" },
    ...(await flatMapAsync(names, (name) => manifestsNamed(workspace, name))),
  ];
  const named = /\b(?:pythonpath|where|from|python-source|package[-_]dir)\s*=[\s[{"':=]*([\w./-]+)/g;
  return projects.flatMap(({ folder, text }) =>
    [".", "src", ...capturesOf(text, named)].map((root) => join(folder, root, ".")),
  );
});

/** Those, and the folders that hold a top-level package. */
const allRoots = perWorkspace(async (workspace) => {
  const packages = new Set((await workspace.index()).byStem.get(stemOf(packageFile))?.map(dirname));
  const holders = [...packages].map(dirname).filter((folder) => !packages.has(folder));
  return unique([...holders, ...(await projectRoots(workspace))]);
});

const isPackage = (paths: Set<string>, folder: string) => folder !== "." && paths.has(join(folder, packageFile));

async function moduleAt(workspace: Workspace, stem: string): Promise<Module | undefined> {
  const folder = stem.replace(/\/$/, "");
  const path = await workspace.firstOf([join(folder, packageFile), `${folder}.py`, `${folder}.pyi`]);
  const isFolder = (await workspace.filesIn(folder)).some((file) => file.endsWith(".py"));
  return path || isFolder ? { is: "module", path, folder } : undefined;
}

export async function moduleNamed(workspace: Workspace, from: string, specifier: string): Promise<Module | undefined> {
  const dots = /^\.*/.exec(specifier)?.[0].length ?? 0;
  const tail = specifier.slice(dots).replaceAll(".", "/");
  if (dots) return moduleAt(workspace, join(from, "../".repeat(dots), tail));
  const { paths } = await workspace.index();
  const above = foldersAbove(from).filter((folder) => !isPackage(paths, folder));
  for (const root of new Set([...above, ...nearestFirst(await allRoots(workspace), from)])) {
    const found = await moduleAt(workspace, join(root, tail));
    if (found?.path || (found && root === ".")) return found;
  }
  return undefined;
}

/** Only a module in a regular package that its project installs is sure to be the one that is meant. */
async function mayBeNamesake(workspace: Workspace, { folder = "" }: Module): Promise<boolean> {
  const { paths } = await workspace.index();
  const top = [folder, ...foldersAbove(folder)].findLast((up) => isPackage(paths, up));
  return !top || !(await projectRoots(workspace)).includes(dirname(top));
}

/** The first part of a dotted name that its package lacks. */
async function places(workspace: Workspace, _: SourceFile, { name }: Load, from: string): Promise<string[]> {
  const [, top = "", rest = ""] = anyLetters(/^(\.+|\w+)\.?(.*)$/).exec(name) ?? [];
  let module = await moduleNamed(workspace, from, top);
  if (!module || (!top.startsWith(".") && (await mayBeNamesake(workspace, module)))) return [];
  for (const part of rest.split(".").filter(Boolean)) {
    const { path, folder = "" }: Module = module;
    if (path && (!path.endsWith(packageFile) || extendsPackage.test(await workspace.text(path)))) return [];
    module = await moduleAt(workspace, join(folder, part));
    if (!module) return [join(folder, part)];
  }
  return [];
}

export const modules: ModuleFacts = {
  modules: "file",
  folderFiles: [stemOf(packageFile)],
  imports: {
    import_from_statement: readFrom,
    import_statement: (text) =>
      items(text.slice("import".length)).map(([module = "", alias]) => {
        const top = module.replace(/\..*/, "");
        return alias ? { local: alias, module } : { local: top, module: top };
      }),
  },
  // Not `setup.py` or `setup.cfg`, whose lines as often name a folder of the project as a package that it needs.
  manifests: /^(pyproject\.toml|requirements[\w-]*\.txt)$/,
  libraries,
  // A name after `from`, after `import`, or after a comma in the list that follows a bare `import`.
  loads: {
    pattern: anyLetters(
      /^[ \t]*from\s+([\w.]+)\s+import\b|(?:^[ \t]*import\s+|,(?<=^[ \t]*import [\w., ]{1,200}) *)([\w.]+)/gm,
    ),
    places,
  },
  locate: async (...given) => (await moduleNamed(...given)) ?? outside,
  packageFile,
  typings: /\.pyi$/,
  moduleAt,
  meansToExport: ({ path }) => posix.basename(path) === packageFile,
  mayBeNamesake,
  loadsLazily: (text, name) => /^def __getattr__\(/m.test(text) && new RegExp(`["']${name}["']`).test(text),
};
