import { posix } from "node:path";
import { parse as parseJson } from "jsonc-parser";
import { flatMapAsync, memoize } from "../../../util/index.js";
import { foldersAbove, type Workspace } from "./workspace.js";

const { basename, dirname, join } = posix;
const maxManifests = 400;

/** A text value in a section of a TOML file. */
const setting = (toml: string, section: string, key: string) =>
  new RegExp(`^\\[${section}\\]\\n(?:(?!\\[).*\\n)*?${key}\\s*=\\s*["']([^"']+)`, "m").exec(toml)?.[1];

const nameIn: Record<string, (text: string) => unknown> = {
  "package.json": (text) => parseJson(text)?.name,
  "go.mod": (text) => /^module\s+"?([^\s"]+)/m.exec(text)?.[1],
  "Cargo.toml": (text) => (setting(text, "lib", "name") ?? setting(text, "package", "name"))?.replaceAll("-", "_"),
};

/** What the repository's manifests say of its own packages. */
export class Packages {
  constructor(private readonly workspace: Workspace) {}

  async #text(path: string): Promise<string> {
    return (await this.workspace.read(path)) ?? "";
  }

  readonly json = memoize(async (path) => parseJson(await this.#text(path)));

  async #manifests(name: string): Promise<{ folder: string; text: string }[]> {
    const { byStem } = await this.workspace.index();
    const paths = (byStem.get(name.replace(/\..*/, "")) ?? []).filter((path) => basename(path) === name);
    return flatMapAsync(paths.slice(0, maxManifests), async (path) => [
      { folder: dirname(path), text: await this.#text(path) },
    ]);
  }

  /** The folders of the packages, by the name that their manifest gives them. */
  readonly named = memoize(async (manifest) => {
    const found = await this.#manifests(manifest);
    return new Map(found.map(({ folder, text }) => [String(nameIn[manifest]?.(text)), folder]));
  });

  /** The texts of the files of one name in the folders above a path, nearest first. */
  async above(path: string, name: string): Promise<string[]> {
    const texts = await Promise.all(foldersAbove(path).map((folder) => this.#text(join(folder, name))));
    return texts.filter(Boolean);
  }

  /** A Go module that is required, and not replaced by a folder, is fetched, even if its name is the repository's. */
  async isGoDependency(from: string, specifier: string): Promise<boolean> {
    const [text = ""] = await this.above(from, "go.mod");
    return [...text.matchAll(/^(?:require)?\s+(\S+) v\d/gm)].some(
      ([, name]) => `${specifier}/`.startsWith(`${name}/`) && !text.includes(`${name} => .`),
    );
  }

  /** The root files of a crate, by the name that a file's own crate knows it under. */
  async crateRoots(name: string, from = ""): Promise<string[]> {
    const manifests = (await this.above(from, "Cargo.toml")).join("\n");
    const renamed = new RegExp(
      `^${name.replace(/\W/g, "").replaceAll("_", "[-_]")}\\s*=.*\\bpackage\\s*=\\s*"(.*?)"`,
      "m",
    );
    const folder = (await this.named("Cargo.toml")).get(renamed.exec(manifests)?.[1]?.replaceAll("-", "_") ?? name);
    if (folder === undefined) return [];
    const library = setting(await this.#text(join(folder, "Cargo.toml")), "lib", "path") ?? "src/lib.rs";
    return [join(folder, library), join(folder, "src/main.rs")];
  }

  /** The folders that Python projects import from: their own, `src`, and those that their settings name. */
  pythonRoots(): Promise<string[]> {
    return this.#pythonRoots("");
  }

  readonly #pythonRoots = memoize(async () => {
    const names = ["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "manage.py", "requirements.txt"];
    const projects = [{ folder: ".", text: "" }, ...(await flatMapAsync(names, (name) => this.#manifests(name)))];
    const named = /\b(?:pythonpath|where|from|python-source|package[-_]dir)\s*=[\s[{"':=]*([\w./-]+)/g;
    const roots = projects.flatMap(({ folder, text }) =>
      [".", "src", ...Array.from(text.matchAll(named), ([, root = ""]) => root)].map((root) => join(folder, root, ".")),
    );
    return [...new Set(roots)];
  });

  /** The namespaces that a C# project imports for all its files. */
  globalUsings(path: string): Promise<string[]> {
    return this.#globalUsings(dirname(path));
  }

  readonly #globalUsings: (folder: string) => Promise<string[]> = memoize(async (folder) => {
    const beside = (await this.workspace.index()).byFolder.get(folder) ?? [];
    const settings = beside.filter((path) => /\.(csproj|props)$|(Usings|Imports)\.cs$/.test(path));
    const text = (await Promise.all(settings.map((path) => this.#text(path)))).join("\n");
    const own = Array.from(text.matchAll(/(?:global using |<Using Include=")([\w.]+)[;"]/g), ([, name = ""]) => name);
    return folder === "." ? own : [...own, ...(await this.#globalUsings(dirname(folder)))];
  });
}
