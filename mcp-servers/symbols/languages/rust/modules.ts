import { homedir } from "node:os";
import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import { attempt, foldersAbove } from "../../../../util/index.js";
import { manifestsAbove, packageFolders } from "../../resolve/manifests.js";
import type { Module } from "../../resolve/meaning.js";
import type { Workspace } from "../../resolve/workspace.js";
import { anyLetters } from "../../source/letters.js";
import type { Load, SourceFile } from "../../source/source-file.js";
import { type Libraries, namesIn } from "../facts/libraries.js";
import { importsOfTree, type ModuleFacts } from "../facts/modules.js";

const { dirname, join } = posix;

interface Cargo {
  lib?: { name?: unknown; path?: unknown };
  package?: { name?: unknown };
}

const tomlIn = <Content>(text: string) => attempt(() => parseToml(text) as Content);
const crateName = (name: unknown) => String(name).replaceAll("-", "_");

const crates = packageFolders("Cargo.toml", (text) => {
  const cargo = tomlIn<Cargo>(text);
  return crateName(cargo?.lib?.name ?? cargo?.package?.name);
});

/** In the user's home. */
export const cargoRegistry = ".cargo/registry";

const cache = `${cargoRegistry}/src`;
const fetchedCrates: Libraries = {
  marker: "Cargo.lock",
  within: { cache },
  async places(library, _, manifest) {
    const locked = tomlIn<{ package?: { name?: string; version?: string }[] }>(await manifest())?.package;
    const crate = [locked].flat().find((one) => crateName(one?.name) === crateName(library.split("::")[0]));
    const registries = crate ? await namesIn(join(homedir(), cache)) : [];
    return registries.map((registry) => join(homedir(), cache, registry, `${crate?.name}-${crate?.version}`));
  },
};

/** The root files of a crate, by the name that a file's own crate knows it under. */
async function crateRoots(workspace: Workspace, name: string, from: string): Promise<string[]> {
  const manifests = (await manifestsAbove(workspace, from, "Cargo.toml")).join("\n");
  const renamed = new RegExp(
    `^${name.replace(/\W/g, "").replaceAll("_", "[-_]")}\\s*=.*\\bpackage\\s*=\\s*"(.*?)"`,
    "m",
  );
  const folder = (await crates(workspace)).get(crateName(renamed.exec(manifests)?.[1] ?? name));
  if (folder === undefined) return [];
  const library = tomlIn<Cargo>(await workspace.text(join(folder, "Cargo.toml")))?.lib?.path ?? "src/lib.rs";
  return [join(folder, String(library)), join(folder, "src/main.rs")];
}

async function moduleAt(workspace: Workspace, folder: string, others: string[] = []): Promise<Module | undefined> {
  const path = await workspace.firstOf([`${folder}.rs`, `${folder}/mod.rs`, ...others]);
  return path ? { is: "module", path, folder } : undefined;
}

const rootFiles = ["lib", "main"];
const fileEnding = new RegExp(String.raw`/?\b(mod|${rootFiles.join("|")})\.rs$|\.rs$`);
const folderOf = (path: string) => path.replace(fileEnding, "") || ".";
const rootsIn = (folder: string) => rootFiles.map((stem) => join(folder, `${stem}.rs`));

/** `crate`, `super`, `self`, or another crate of the repository. */
async function root(workspace: Workspace, from: Module, word: string): Promise<Module | undefined> {
  if (word === "self") return from;
  if (word === "super") {
    if (from.inner) return { ...from, inner: from.inner.replace(/\.?[^.]*$/, "") };
    const up = dirname(from.folder ?? ".");
    return moduleAt(workspace, up, rootsIn(up));
  }
  const { path: home = "" } = from;
  const path = await workspace.firstOf(
    word === "crate" ? foldersAbove(home).flatMap(rootsIn) : await crateRoots(workspace, word, home),
  );
  return path ? { is: "module", path, folder: dirname(path) } : undefined;
}

export const modStatement = anyLetters(/^[ \t]*(?:pub\S*\s+)?mod\s+(\w+);/gm);

/** The way to what `mod name;` loads, through the modules that it is written in. */
const wayTo = ({ name, at }: Load, file: SourceFile) => join(file.namespaceAt(at).replaceAll(".", "/"), name);

export const modules: ModuleFacts = {
  modules: "file",
  folderFiles: ["mod", "lib"],
  rootFiles,
  imports: {
    // A private `use` is still visible to the modules below.
    use_declaration: (text) =>
      importsOfTree(text.replace(/^.*?\buse\b|;/gs, "")).map((item) => ({ ...item, exported: true })),
  },
  manifests: /^Cargo\.toml$/,
  libraries: [fetchedCrates],
  loads: {
    pattern: modStatement,
    // Any file can be the root of a crate, and its modules then lie beside it.
    places: async (_, file, load, from) =>
      [folderOf(file.path), dirname(from)].map((folder) => join(folder, wayTo(load, file))),
    async target(workspace, file, load) {
      const hasPath = /#\[path\b[^\]]*\]\s*$/.test(file.code.slice(0, file.text.lastIndexOf("\n", load.at)));
      return hasPath ? undefined : (await moduleAt(workspace, join(folderOf(file.path), wayTo(load, file))))?.path;
    },
  },
  moduleAt,
  moduleTree: {
    relative: /^(crate|super|self)$/,
    parent: "super",
    around: (file, at) => ({ is: "module", path: file.path, folder: folderOf(file.path), inner: file.namespaceAt(at) }),
    root,
  },
  meansToExport: ({ text }, { start }) => text.startsWith("pub", start),
};
