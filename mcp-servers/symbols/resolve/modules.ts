import { posix } from "node:path";
import { memoize } from "../../../util/index.js";
import { familyOf } from "../languages/index.js";
import type { Load, SourceFile } from "../source/source-file.js";
import { type Meaning, type Module, outside, unknown } from "./meaning.js";
import { Packages } from "./packages.js";
import { ScriptPaths } from "./script-paths.js";
import { foldersAbove, nearestFirst, type Workspace } from "./workspace.js";

const { dirname, join, basename } = posix;
const scriptEndings = [".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts"];
const platforms = [".native", ".ios", ".android", ".web"];
const extendsPackage = /\b(__path__|declare_namespace|sys\.(modules|meta_path))\b/;

/** Turns what an import statement names into a file or package of the repository. */
export class Modules {
  readonly packages: Packages;
  readonly scripts: ScriptPaths;

  constructor(private readonly workspace: Workspace) {
    this.packages = new Packages(workspace);
    this.scripts = new ScriptPaths(workspace, this.packages);
  }

  async locate(from: string, specifier: string): Promise<Meaning> {
    if (familyOf(from) === "javascript") return this.#script(from, specifier);
    if (familyOf(from) === "python") return (await this.#python(from, specifier)) ?? outside;
    const folder = await this.#goFolder(specifier);
    return folder ? { is: "namespace", name: folder } : outside;
  }

  /** The first path that exists. One that the change deleted counts only when no other does. */
  async #first(candidates: string[]): Promise<string | undefined> {
    const { paths } = await this.workspace.index();
    const present = candidates.filter((path) => paths.has(path));
    return present.find((path) => !this.workspace.deleted.has(path)) ?? present[0];
  }

  async #script(from: string, specifier: string): Promise<Meaning> {
    const { stems, isOurs } = await this.scripts.stemsOf(from, specifier);
    // Bundlers prefer the variant for the platform that they build for.
    const ownPlatform = platforms.filter((platform) => basename(from).includes(`${platform}.`));
    const endings = [...ownPlatform, "", ...platforms].flatMap((platform) =>
      scriptEndings.map((end) => platform + end),
    );
    const { byFolder } = await this.workspace.index();
    const candidates = stems.flatMap((stem) => {
      const bare = stem.replace(/\.[mc]?jsx?$|\/$/, "");
      const starts = byFolder.has(bare) ? [bare, join(bare, "index")] : [bare];
      return [stem, ...starts.flatMap((start) => endings.map((end) => start + end))];
    });
    const path = await this.#first(candidates);
    if (path) return { is: "module", path };
    return isOurs || /^(@\/|[~#$])/.test(specifier) ? unknown : outside;
  }

  async #goFolder(specifier: string): Promise<string | undefined> {
    const found = [...(await this.packages.named("go.mod"))]
      .filter(([name]) => `${specifier}/`.startsWith(`${name}/`))
      .sort(([a], [b]) => b.length - a.length)[0];
    return found && join(found[1], specifier.slice(found[0].length));
  }

  /**
   * Where the language's tools look for what a file loads, as paths that may lack their ending.
   * There are none when it can come from outside the repository.
   */
  async placesFor(file: SourceFile, { name, at }: Load, from = file.path): Promise<string[]> {
    const beside = join(dirname(from), name);
    switch (file.facts.family) {
      case "javascript": {
        const { stems, isOurs } = await this.scripts.stemsOf(from, name);
        return isOurs ? stems : [];
      }
      case "python":
        return this.#pythonPlaces(from, name);
      case "go": {
        const folder = await this.#goFolder(name);
        return folder && !(await this.packages.isGoDependency(from, name)) ? [folder] : [];
      }
      case "rust": {
        const { folder = "", inner = "" } = this.own(file, at);
        const nested = join(inner.replaceAll(".", "/"), name);
        // Any file can be the root of a crate, and its modules then lie beside it.
        return [join(folder, nested), join(dirname(from), nested)];
      }
      case "c":
        return name.startsWith(".") ? [beside] : [];
      default:
        return [beside];
    }
  }

  /** The first part of a dotted name that its package lacks. */
  async #pythonPlaces(from: string, specifier: string): Promise<string[]> {
    const [, top = "", rest = ""] = /^(\.+|\w+)\.?(.*)$/.exec(specifier) ?? [];
    let module = await this.#python(from, top);
    if (!module || !(top.startsWith(".") || (await this.isInstalled(module)))) return [];
    for (const part of rest.split(".").filter(Boolean)) {
      const text = module.path ? await this.workspace.read(module.path) : "";
      const isPlainPackage = !module.path || (module.path.endsWith("__init__.py") && !extendsPackage.test(text ?? ""));
      if (!isPlainPackage) return [];
      const stem = join(module.folder ?? "", part);
      module = await this.#pythonAt(stem);
      if (!module) return [stem];
    }
    return [];
  }

  /** Whether a Python module lies in a regular package that its project installs, and so is no namesake of a library's. */
  async isInstalled({ folder = "" }: Module): Promise<boolean> {
    const { paths } = await this.workspace.index();
    const top = [folder, ...foldersAbove(folder)].findLast((up) => up !== "." && paths.has(join(up, "__init__.py")));
    return !!top && (await this.packages.pythonRoots()).includes(dirname(top));
  }

  async #python(from: string, specifier: string): Promise<Module | undefined> {
    const dots = /^\.*/.exec(specifier)?.[0].length ?? 0;
    const tail = specifier.slice(dots).replaceAll(".", "/");
    if (dots) return this.#pythonAt(join(from, "../".repeat(dots), tail));
    const { paths } = await this.workspace.index();
    const isPackage = (folder: string) => folder !== "." && paths.has(join(folder, "__init__.py"));
    const roots = [
      ...foldersAbove(from).filter((folder) => !isPackage(folder)),
      ...nearestFirst(await this.#pythonRoots(""), from),
    ];
    for (const root of new Set(roots)) {
      const found = await this.#pythonAt(join(root, tail));
      if (found?.path || (found && root === ".")) return found;
    }
    return undefined;
  }

  /** The folders that hold a top-level package, or that a manifest puts on the path. */
  readonly #pythonRoots = memoize(async () => {
    const packages = new Set((await this.workspace.index()).byStem.get("__init__")?.map(dirname));
    const holders = [...packages].map(dirname).filter((folder) => !packages.has(folder));
    return [...new Set([...holders, ...(await this.packages.pythonRoots())])];
  });

  async #pythonAt(stem: string): Promise<Module | undefined> {
    const folder = stem.replace(/\/$/, "");
    const path = await this.#first([join(folder, "__init__.py"), `${folder}.py`, `${folder}.pyi`]);
    const isFolder = (await this.workspace.index()).byFolder.get(folder)?.some((file) => file.endsWith(".py"));
    return path || isFolder ? { is: "module", path, folder } : undefined;
  }

  /** A Python or Rust module that lies in a module's folder. */
  async submodule({ folder, inner }: Module, name: string, from: SourceFile): Promise<Module | undefined> {
    if (folder === undefined) return undefined;
    const stem = join(folder, inner?.replaceAll(".", "/") ?? "", name);
    return from.language === "python" ? this.#pythonAt(stem) : this.#rustAt(stem, [`${stem}.rs`, `${stem}/mod.rs`]);
  }

  async #rustAt(folder: string, files: string[]): Promise<Module | undefined> {
    const path = await this.#first(files);
    return path ? { is: "module", path, folder } : undefined;
  }

  /** The module that an offset of a file is in. */
  own(file: SourceFile, at: number): Module {
    if (file.language !== "rust") return { is: "module", path: file.path };
    const folder = file.path.replace(/\/?\b(mod|lib|main)\.rs$|\.rs$/, "") || ".";
    return { is: "module", path: file.path, folder, inner: file.namespaceAt(at) };
  }

  /** `crate`, `super`, `self`, or another crate of the repository. */
  async rustRoot(from: Module, name: string): Promise<Module | undefined> {
    const rootsIn = (folder: string) => [join(folder, "lib.rs"), join(folder, "main.rs")];
    if (name === "self") return from;
    if (name === "super") {
      if (from.inner) return { ...from, inner: from.inner.replace(/\.?[^.]*$/, "") };
      const up = dirname(from.folder ?? ".");
      return this.#rustAt(up, [`${up}.rs`, `${up}/mod.rs`, ...rootsIn(up)]);
    }
    const roots =
      name === "crate"
        ? foldersAbove(from.path ?? "").flatMap(rootsIn)
        : await this.packages.crateRoots(name, from.path);
    const path = await this.#first(roots);
    return path ? { is: "module", path, folder: dirname(path) } : undefined;
  }
}
