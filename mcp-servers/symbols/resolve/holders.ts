import { posix } from "node:path";
import { filterAsync, flatMapAsync, unique } from "../../../util/index.js";
import { roleOf } from "../../repo/index.js";
import { hostOf } from "../languages/hosts.js";
import { type Facts, factsOf, familyOf } from "../languages/index.js";
import { stemOf } from "../paths.js";
import { type Declaration, isAlias, isExported, isLeftover } from "../source/declarations.js";
import type { SourceFile } from "../source/source-file.js";
import { manifestsAbove } from "./manifests.js";
import type { Meaning, Module } from "./meaning.js";
import { hasCatchAll, isTranslatedFor } from "./members.js";
import type { Resolver } from "./resolver.js";
import type { Workspace } from "./workspace.js";

const { dirname } = posix;
const maxModules = 200;

/** A module, package or type of the repository, with all that can give it a name. */
export interface Holder {
  is: "module" | "package" | "type";
  label: string;
  /** The files that its names are declared in. */
  paths: string[];
  /** For a type: itself, its other parts and all that it inherits from. */
  types: Declaration[];
  /** It hands on names from something out of view: a library's parent type or module, or a hook that answers to any. */
  forwards: boolean;
  /** Its files hold macros, annotations or reflection that can make names. */
  generates: boolean;
  names(): Promise<string[]>;
}

/** Undefined for what is not the repository's. */
export async function holderOf(resolver: Resolver, meaning: Meaning, from: SourceFile): Promise<Holder | undefined> {
  if (meaning.is === "module") return moduleHolder(resolver, meaning);
  if (meaning.is === "namespace") return packageHolder(resolver.workspace, meaning.name, from);
  if (meaning.is !== "declared" || !meaning.declarations.length) return undefined;
  const isPlainType = (one: Declaration) => one.kind === "type" && !isLeftover(one) && !!one.name;
  return meaning.declarations.every(isPlainType)
    ? typeHolder(resolver, meaning.declarations, from, meaning.partial)
    : undefined;
}

/** The files that can stand in for one: for another platform, as its typings, or as what it is built from. */
export async function variantsOf(workspace: Workspace, path: string): Promise<string[]> {
  const roots = factsOf(path)?.rootFiles ?? [];
  const stems = roots.includes(stemOf(path)) ? roots : [stemOf(path)];
  const isVariant = (other: string) =>
    other !== path && stems.includes(stemOf(other)) && roleOf(other) === roleOf(path);
  return workspace.remaining(await workspace.filesIn(dirname(path))).filter(isVariant);
}

async function generatesIn(workspace: Workspace, paths: string[], { generates }: Facts, where: "inModule" | "inType") {
  const pattern = generates.uncommitted ?? generates[where];
  const texts = generates.uncommitted
    ? await manifestsAbove(workspace, paths[0] ?? ".", ".gitignore")
    : await Promise.all(paths.map((path) => workspace.text(path)));
  return !!pattern && texts.some((text) => text.search(pattern) >= 0);
}

async function moduleHolder({ workspace, names }: Resolver, module: Module): Promise<Holder | undefined> {
  const own = module.path && (await workspace.headFile(module.path));
  if (!own) return undefined;
  const files = new Set([own]);
  // A component's compiler adds exports of its own.
  let forwards = !!hostOf(own.path);
  for (const file of files) {
    for (const item of file.imports.filter(({ local, exported }) => local === "*" && exported)) {
      const source = await names.sourceOf(file, item);
      const next = source.is === "module" && files.size < maxModules && (await workspace.file(source.path ?? ""));
      if (next) files.add(next);
      else if (source.is === "declared") for (const type of source.declarations) files.add(type.file);
      else forwards = true;
    }
  }
  const paths = [...files].map(({ path }) => path);
  const submodules = module.folder === undefined ? [] : (await workspace.entriesIn(module.folder)).map(stemOf);
  return {
    is: "module",
    label: own.path,
    paths: [...paths, ...(await flatMapAsync(paths, (path) => variantsOf(workspace, path)))],
    types: [],
    forwards,
    generates: await generatesIn(workspace, paths, own.facts, "inModule"),
    names: async () => [
      ...[...files].flatMap(topLevelNames),
      ...own.imports.filter(({ exported }) => exported).map(({ local }) => local),
      ...submodules,
    ],
  };
}

/** What a file gives through a wildcard. */
export const topLevelNames = ({ declarations }: SourceFile): string[] =>
  declarations.filter((one) => !one.parent && one.owner === undefined && isExported(one)).map(({ name }) => name);

async function packageHolder(workspace: Workspace, name: string, from: SourceFile): Promise<Holder | undefined> {
  const { facts } = from;
  const found = facts.modules === "folder" ? await workspace.filesIn(name) : await filesOf(workspace, name, from);
  const paths = workspace.remaining(found);
  const code = paths.filter((path) => familyOf(path) === facts.family);
  if (!code.length) return undefined;
  return {
    is: "package",
    label: name,
    paths,
    types: [],
    forwards: false,
    generates: await generatesIn(workspace, code, facts, "inModule"),
    names: () =>
      flatMapAsync(code, async (path) => {
        const file = facts.typeFiles ? undefined : await workspace.file(path);
        return file ? topLevelNames(file) : [stemOf(path)];
      }),
  };
}

/** The files that declare a namespace, among those in folders that are named after its last part. */
async function filesOf(workspace: Workspace, namespace: string, from: SourceFile): Promise<string[]> {
  const parts = namespace.split(".");
  const { byFolder, foldersNamed } = await workspace.index();
  const folders = foldersNamed(parts.at(-1) ?? "");
  const declares = new RegExp(`^(<\\?php\\s+)?\\s*(package|namespace)\\s+${parts.join("\\W")}\\s*([;{]|$)`, "m");
  const candidates = [from.path, ...folders.flatMap((folder) => byFolder.get(folder) ?? [])];
  return filterAsync(unique(candidates), async (path) => declares.test(await workspace.text(path)));
}

const onlyHasTraits = (types: Declaration[]) =>
  types.every(({ file }) => file.facts.traits && !file.facts.traits.lending.test(file.code));

async function typeHolder(
  { members, workspace }: Resolver,
  own: Declaration[],
  from: SourceFile,
  isPartial = false,
): Promise<Holder> {
  const { parents: types, partial } = await members.lineage(await members.partsOf(own));
  const { byFolder } = await workspace.index();
  // Where a folder is a package, a type's methods lie anywhere in it.
  const homes = types.flatMap(({ file, namespace }) =>
    file.facts.modules === "folder" ? (byFolder.get(namespace)?.filter(familyOf) ?? []) : file.path,
  );
  const paths = workspace.remaining(unique(homes));
  const isTranslated = types.some(({ file }) => isTranslatedFor(file, from) || isTranslatedFor(from, file));
  return {
    is: "type",
    label: own[0]?.qualifiedName ?? "",
    paths,
    types,
    forwards:
      isPartial ||
      isTranslated ||
      (partial && !onlyHasTraits(types)) ||
      types.some((type) => hasCatchAll(type) || isAlias(type)),
    generates: await generatesIn(workspace, paths, (own[0]?.file ?? from).facts, "inType"),
    names: () =>
      flatMapAsync(paths, async (path) => {
        const text = await workspace.text(path);
        const file = types.some(({ name }) => text.includes(name)) ? await workspace.file(path) : undefined;
        const isMember = (one: Declaration) =>
          !one.local && !one.isConstructor && types.some(({ name }) => name === one.owner);
        return file?.declarations.filter(isMember).map(({ name }) => name) ?? [];
      }),
  };
}
