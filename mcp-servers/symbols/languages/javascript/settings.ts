// A resolver that reads the disk cannot see a commit. So settings are read from the snapshot here, and the libraries
// that tsx resolves with apply them.

import { posix } from "node:path";
import { parse as parseJson } from "jsonc-parser";
import { resolveExports, resolveImports } from "resolve-pkg-maps";
import { matchesGlob } from "../../../../util/glob.js";
import { attempt, flatMapAsync, foldersAbove, memoize } from "../../../../util/index.js";
import { manifestsAbove, packageFolders, perWorkspace } from "../../resolve/manifests.js";
import type { Workspace } from "../../resolve/workspace.js";
import { typings } from "./extensions.js";

const { basename, dirname, join } = posix;
const maxExtends = 8;
const conditions = [["source", "development", "import", "node", "browser"], ["require"], ["types"]];

/** As in a tsconfig, with targets that start at the root of the repository. */
type Paths = Record<string, string[]>;

interface Tsconfig {
  options: Record<string, unknown>;
  /** The folders of the files that set them, which they are relative to. */
  homes: { baseUrl?: string; paths?: string };
}

/** By the name of a framework's config file: the aliases that its build sets up. */
const frameworks: Record<string, Record<string, string[]>> = {
  svelte: { $lib: ["src/lib"] },
  nuxt: { "~": ["app", ".", "src"], "@": ["app", ".", "src"], "~~": ["."], "@@": ["."], "#shared": ["shared"] },
  vue: { "@": ["src"] },
  quasar: { src: ["src"], app: ["."] },
  docusaurus: { "@site": ["."] },
  wxt: { "~": ["src", "."], "@": ["src", "."] },
};

const configFile = /^(\w+)\.(?:\w+\.)?config\.[mc]?[jt]s$|^\.babelrc$/;
const aliasBlock = /\balias["']?\s*:\s*(\{[^}]*\}|\[[^\]]*\])/g;
/** `"@": resolve(__dirname, "src")` or `{ find: "@", replacement: "/src" }`. */
const aliasEntry =
  /(?:find:\s*["']([^"']+)["'],\s*replacement|["']?([\w$@~#/*-]+)["']?)\s*:\s*((?:[\w.]+\(|new |__dirname,\s*|root\w*,\s*|\s)*)["']([^"']+)["']/g;

/** Malformed settings and names that a package does not export give no answer. */
const answersOf = (resolve: () => string[] | undefined) => attempt(resolve) ?? [];

const packages = packageFolders("package.json", (text) => parseJson(text)?.name);
const jsonIn = perWorkspace((workspace) => memoize(async (path) => parseJson(await workspace.text(path))));

/**
 * Where a project's settings send the name of a module. `stems` may lack their ending.
 * `isOurs`: the name cannot be that of an installed package.
 */
export async function stemsOf(
  workspace: Workspace,
  from: string,
  written: string,
): Promise<{ stems: string[]; isOurs: boolean }> {
  const specifier = written.replace(/\?.*/, "");
  if (/^\.\.?(\/|$)/.test(specifier)) return { stems: [join(dirname(from), specifier)], isOurs: true };
  const settings = await flatMapAsync(foldersAbove(from), settingsOf(workspace));
  const aliased = settings.flatMap(({ match }) => match(specifier));
  const based = settings.flatMap(({ bases }) => bases.map((base) => join(base, specifier)));
  const [name, rest] = splitSpecifier(specifier);
  const manifests = aliased.length ? await manifestsAbove(workspace, from, "package.json") : [];
  return {
    stems: [...aliased, ...based, ...(await inOwnPackage(workspace, name, rest))],
    isOurs: aliased.length > 0 && !manifests.some((text) => /^@?\w/.test(name) && text.includes(`"${name}":`)),
  };
}

/** A package of the repository names its built files. Their sources are what a commit holds. */
async function inOwnPackage(workspace: Workspace, name: string, rest: string): Promise<string[]> {
  const folder = (await packages(workspace)).get(name);
  if (folder === undefined) return [];
  const { exports, source, module, main } = (await jsonIn(workspace)(join(folder, "package.json"))) ?? {};
  const entries = [
    ...conditions.flatMap((list) => answersOf(() => exports && resolveExports(exports, rest, list))),
    ...(rest ? [] : [source, module, main].filter((entry) => typeof entry === "string")),
  ];
  const sources = entries
    .filter((entry) => !typings.test(entry))
    .flatMap((entry) => [entry.replace(/^(\.\/)?(dist|build|lib|out)\/((esm?|cjs)\/)?/, ""), entry]);
  return [...sources, rest || "index"].flatMap((entry) => [join(folder, entry), join(folder, "src", entry)]);
}

const settingsOf = perWorkspace((workspace) => memoize((folder) => settingsIn(workspace, folder)));

async function settingsIn(workspace: Workspace, folder: string) {
  const beside = await workspace.filesIn(folder);
  const mains = beside.filter((path) => /^[tj]sconfig\.json$/.test(basename(path)));
  const referenced = await flatMapAsync(mains, (path) => referencesOf(workspace, path));
  const configs = await Promise.all([...mains, ...referenced].map((path) => tsconfig(workspace, path)));
  const bundled = await flatMapAsync(beside, (path) => aliasesIn(workspace, path));
  const { imports } = (await jsonIn(workspace)(join(folder, "package.json"))) ?? {};
  const mapped = [...configs.map((config) => pathsIn(config, folder)), ...bundled];
  const matchers = await Promise.all(mapped.filter((paths) => Object.keys(paths).length).map(matcherOf));
  const imported = (name: string) =>
    conditions.flatMap((list) => answersOf(() => imports && resolveImports(imports, name, list)));
  const match = (name: string) => [
    ...matchers.flatMap((matcher) => matcher(name)),
    ...imported(name).flatMap((target) => (target.startsWith(".") ? join(folder, target) : [])),
  ];
  return [{ match, bases: configs.flatMap((config) => basesIn(config, folder)) }];
}

/** The configs beside a tsconfig to which it refers. One in another folder is met on the way up from its own files. */
async function referencesOf(workspace: Workspace, path: string): Promise<string[]> {
  const beside = await workspace.filesIn(dirname(path));
  return [(await jsonIn(workspace)(path))?.references ?? []]
    .flat()
    .map((reference) => join(dirname(path), String(reference?.path)))
    .filter((other) => beside.includes(other));
}

/** The config that sets a file's options: the nearest, or one to which that leaves the file, as Vite's does. */
export async function tsconfigFor(workspace: Workspace, path: string): Promise<string> {
  const configs = await workspace.filesNamed("tsconfig.json");
  const nearest = foldersAbove(path)
    .map((folder) => join(folder, "tsconfig.json"))
    .find((config) => configs.includes(config));
  if (!nearest || (await jsonIn(workspace)(nearest))?.files?.length !== 0) return nearest ?? "";
  for (const config of await referencesOf(workspace, nearest)) {
    const { files, include = files ?? ["**"] } = (await jsonIn(workspace)(config)) ?? {};
    const globs = [include].flat().map((glob) => join(dirname(config), String(glob)));
    if (attempt(() => matchesGlob(path, globs))) return config;
  }
  return nearest;
}

/** The options of a tsconfig, over those of the files that it extends. */
export async function compilerOptions(workspace: Workspace, path: string): Promise<Record<string, unknown>> {
  return (await tsconfig(workspace, path)).options;
}

async function tsconfig(workspace: Workspace, path: string, depth = 0): Promise<Tsconfig> {
  const { extends: parents = [], compilerOptions } = (await jsonIn(workspace)(path)) ?? {};
  const files = await flatMapAsync(depth < maxExtends ? [parents].flat().map(String) : [], async (name) => {
    const [owner, rest] = splitSpecifier(name);
    const home = name.startsWith(".") ? join(dirname(path), owner) : (await packages(workspace)).get(owner);
    return home ? [join(home, rest || "tsconfig").replace(/(\.json)?$/, ".json")] : [];
  });
  const inherited = await Promise.all(files.map((file) => tsconfig(workspace, file, depth + 1)));
  const own = ["baseUrl", "paths"].filter((key) => compilerOptions?.[key]).map((key) => [key, dirname(path)]);
  return {
    options: Object.assign({}, ...inherited.map(({ options }) => options), compilerOptions),
    homes: Object.assign({}, ...inherited.map(({ homes }) => homes), Object.fromEntries(own)),
  };
}

/** A config file is code, which is never run. Aliases that it writes out plainly are read from its text. */
async function aliasesIn(workspace: Workspace, path: string): Promise<Paths[]> {
  const [isConfig, tool = ""] = configFile.exec(basename(path)) ?? [];
  if (!isConfig) return [];
  const text = await workspace.text(path);
  const written = [...text.matchAll(aliasBlock)]
    .flatMap(([, block = ""]) => [...block.matchAll(aliasEntry)])
    // Other targets are the names of packages.
    .filter(([, , , call = "", target = ""]) => call.includes("(") || /^([./]|src\b)/.test(target))
    .map(([, found, key, , target = ""]): [string, string[]] => [found ?? key ?? "", [target]]);
  const builtIn = Object.hasOwn(frameworks, tool) ? Object.entries(frameworks[tool] ?? {}) : [];
  const entries = [...builtIn, ...written].flatMap(([alias, targets]) =>
    ["", "/*"].map((end) => {
      const whole = (name: string) => name.replace(/\/\*?$/, "") + end;
      return [whole(alias), targets.map((target) => join(dirname(path), whole(target)))];
    }),
  );
  return [Object.fromEntries(entries)];
}

/** A path in a tsconfig, from the root. `folder` holds the tsconfig in use, and `home` the one that gives the path. */
function fromRoot(path: unknown, home: string, folder: string): string {
  const [, fromFolder] = /^\$\{configDir\}(.*)/.exec(String(path)) ?? [];
  return fromFolder === undefined ? join(home, String(path)) : join(folder, fromFolder);
}

function targetsIn({ options, homes }: Tsconfig, folder: string): [string, string[]][] {
  const base = homes.baseUrl ? fromRoot(options.baseUrl, homes.baseUrl, folder) : (homes.paths ?? folder);
  return Object.entries(options.paths ?? {}).map(([pattern, targets]) => [
    pattern,
    [targets].flat().map((target) => fromRoot(target, base, folder)),
  ]);
}

const pathsIn = (config: Tsconfig, folder: string): Paths =>
  Object.fromEntries(targetsIn(config, folder).filter(([pattern]) => pattern !== "*"));

/** The folders in which any name is looked for. */
const basesIn = (config: Tsconfig, folder: string): string[] => [
  ...targetsIn(config, folder).flatMap(([pattern, targets]) => (pattern === "*" ? targets.map(dirname) : [])),
  ...(config.homes.baseUrl ? [fromRoot(config.options.baseUrl, config.homes.baseUrl, folder)] : []),
];

async function matcherOf(given: Paths): Promise<(name: string) => string[]> {
  const { createPathsMatcher } = await import("get-tsconfig");
  const entries = Object.entries(given).map(([pattern, targets]) => [pattern, targets.map((one) => `./${one}`)]);
  const config = { compilerOptions: { paths: Object.fromEntries(entries) } };
  return (name) =>
    answersOf(() => createPathsMatcher({ path: "/tsconfig.json", config })?.(name)).map((found) =>
      found.replace(/^(\w:)?\//, ""),
    );
}

/** A package's name, and the path within it. */
export function splitSpecifier(specifier: string): [name: string, rest: string] {
  const [, name = "", rest = ""] = /^((?:@[^/]+\/)?[^/]+)\/?(.*)$/.exec(specifier) ?? [];
  return [name, rest];
}
