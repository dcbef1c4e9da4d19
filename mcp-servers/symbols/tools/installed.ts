import { existsSync } from "node:fs";
import { readdir, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { join, posix, sep } from "node:path";
import { escapeRegex } from "../../../util/index.js";
import type { Change } from "../../repo/index.js";
import { foldersAbove } from "../paths.js";

interface Ecosystem {
  /** A project folder that has this file or folder uses the ecosystem. */
  marker: string;
  /** Where a library may be, by the name under which code imports it. `read` gives a file of the project. */
  places(library: string, project: string, read: (file: string) => Promise<string>): Promise<string[]> | string[];
}

const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);

const virtualEnvironment = (marker: string): Ecosystem => ({
  marker: join(marker, "pyvenv.cfg"),
  async places(library, project) {
    const [top = ""] = library.split(".");
    const lib = join(project, marker, "lib");
    const folders = [...(await namesIn(lib)).map((version) => join(lib, version)), join(project, marker, "Lib")];
    return folders.flatMap((folder) => [top, `${top}.py`].map((name) => join(folder, "site-packages", name)));
  },
});

const ecosystems: Ecosystem[] = [
  {
    marker: "node_modules",
    places(library, project) {
      const name = /^(@[^/]+\/)?[^/]+/.exec(library)?.[0] ?? "";
      return [name, `@types/${name}`].map((folder) => join(project, "node_modules", folder));
    },
  },
  ...[".venv", "venv", "env"].map(virtualEnvironment),
  { marker: "vendor", places: (library, project) => [join(project, "vendor", library.replaceAll("\\", "/"))] },
  {
    marker: "go.mod",
    async places(library, _, read) {
      const required = [...(await read("go.mod")).matchAll(/([\w./~-]+) (v[\w.+-]+)/g)];
      const cached = (text: string) => text.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);
      return required.flatMap(([, module = "", version = ""]) =>
        `${library}/`.startsWith(`${module}/`)
          ? join(homedir(), "go/pkg/mod", cached(`${module}@${version}`), library.slice(module.length))
          : [],
      );
    },
  },
  {
    marker: "Cargo.lock",
    async places(library, _, read) {
      const name = escapeRegex(library.split("::")[0] ?? "").replace(/\\?[-_]/g, "[-_]");
      const [, crate, version] =
        new RegExp(`^name = "(${name})"\\nversion = "([\\w.+-]+)"`, "m").exec(await read("Cargo.lock")) ?? [];
      const sources = join(homedir(), ".cargo/registry/src");
      return crate ? (await namesIn(sources)).map((registry) => join(sources, registry, `${crate}-${version}`)) : [];
    },
  },
];

/** A link that the change brings could lead anywhere, so a library must really lie in a place for libraries. */
const isForLibraries = (path: string, root: string) =>
  (path.startsWith(root + sep) && /[\\/](node_modules|site-packages|vendor)[\\/]/.test(path.slice(root.length))) ||
  ["go/pkg/mod", ".cargo/registry/src"].some((cache) => path.startsWith(join(homedir(), cache) + sep));

/** Finds the installed libraries of the projects that hold the changed files. Undefined if there are none to find. */
export function libraryFinder({ root, files, head }: Change): ((library: string) => Promise<string[]>) | undefined {
  if (!root) return undefined;
  const folders = new Set(files.flatMap(({ path }) => foldersAbove(path)));
  const projects = [...folders].flatMap((folder) =>
    ecosystems
      .filter(({ marker }) => existsSync(join(root, folder, marker)))
      .map((ecosystem) => ({ folder, ecosystem })),
  );
  if (!projects.length) return undefined;
  return async (library) => {
    const top = await realpath(root);
    const found = new Set<string>();
    for (const { folder, ecosystem } of projects) {
      const read = async (file: string) => (await head.read(posix.join(folder, file))) ?? "";
      for (const place of await ecosystem.places(library, join(top, folder), read)) {
        const real = await realpath(place).catch(() => undefined);
        if (real && isForLibraries(real, top)) found.add(real);
      }
    }
    return [...found];
  };
}
