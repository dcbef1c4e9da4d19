import { posix } from "node:path";
import semver from "semver";
import { matchesGlob } from "../../../util/glob.js";
import { foldersAbove } from "../../../util/index.js";
import { isYamlYarnLock, yamlLibrary } from "../data-formats.js";
import {
  at,
  entriesUnder,
  type Files,
  type LockFormat,
  listOf,
  rangesUnder,
  tableOf,
  textOf,
  unrepeated,
  unsatisfied,
  valuesOf,
  type Wanted,
} from "./mismatches.js";

const requiredSections = ["dependencies", "devDependencies"];
const nodeSections = [...requiredSections, "optionalDependencies"];
const wantedByNode = (manifest: unknown) => rangesUnder(manifest, nodeSections);

/** Every value stays a text, as the version `1.10` must. */
const parseYaml = (text: string): unknown => yamlLibrary().parse(text, { schema: "failsafe" });

const rootManifest = async ({ snapshot, root }: Files): Promise<unknown> =>
  JSON.parse((await snapshot.read(posix.join(root, "package.json"))) ?? "{}");

/** A key that forces a version may give a range after the name, and its dependents before it: `a/b@1`, or pnpm's `a>b@1`. */
const forcedBy = (keys: string[], separator: string) => (name: string) =>
  keys.some((key) => `${separator}${key}@`.includes(`${separator}${name}@`));

/** The names whose versions the root manifest forces, whatever a package asks for. */
async function forcedIn(files: Files): Promise<(name: string) => boolean> {
  const keys = entriesUnder(await rootManifest(files), ["overrides", "resolutions"]).map(([key]) => key);
  return forcedBy(keys, "/");
}

export const npm: LockFormat = {
  install: "npm ci",
  update: "npm install",
  severity: "high",
  async compare(files) {
    const { member } = files;
    const lock = await files.parsed(JSON.parse);
    if (member && !at(lock, "packages", member)) return [];
    const folders = foldersAbove(posix.join(member, "package.json"));
    const versionsOf = (name: string) => {
      const places = folders.map((folder) => at(lock, "packages", posix.join(folder, "node_modules", name)));
      const entry = places.find(Boolean) ?? at(lock, "dependencies", name);
      return entry ? [textOf(at(entry, "version"))] : [];
    };
    const isForced = await forcedIn(files);
    const wanted = rangesUnder(JSON.parse(files.manifest), requiredSections);
    return unsatisfied(wanted, versionsOf).filter(({ name }) => !isForced(name));
  },
};

/** What the projects ask for comes before the long list of packages, in the last document. */
function pnpmProjects(lock: string): unknown {
  const top = lock
    .split(/^---$/m)
    .findLast((part) => part.trim())
    ?.split(/^packages:$/m)[0];
  return parseYaml(top ?? "");
}

export const pnpm: LockFormat = {
  install: "pnpm install --frozen-lockfile",
  update: "pnpm install",
  severity: "high",
  async compare({ manifest: text, parsed, member }) {
    const lock = await parsed(pnpmProjects);
    const importer = at(lock, "importers") ? at(lock, "importers", member || ".") : !member && lock;
    if (!importer) return [];
    const manifest: unknown = JSON.parse(text);
    const locked = entriesUnder(importer, nodeSections).map(([name, entry]): Wanted[0] => [
      name,
      textOf(at(entry, "specifier") ?? at(importer, "specifiers", name)),
    ]);
    const isForced = forcedBy(Object.keys(tableOf(at(lock, "overrides"))), ">");
    return unrepeated(wantedByNode(manifest), locked)
      .filter(({ name }) => !at(manifest, "peerDependencies", name) && !isForced(name))
      .map((mismatch) => ({ ...mismatch, doubtful: !!at(lock, "pnpmfileChecksum") }));
  },
};

export const yarn: LockFormat = {
  install: "yarn install --frozen-lockfile",
  update: "yarn install",
  severity: "high",
  async compare(files) {
    const { lock, member, snapshot } = files;
    const wanted = wantedByNode(JSON.parse(files.manifest));
    const isForced = await forcedIn(files);
    if (isYamlYarnLock(lock)) {
      const own = lock.split("\n\n").find((block) => block.includes(`@workspace:${member || "."}"\n`));
      if (!own) return [];
      const entry = valuesOf(parseYaml(own))[0];
      const bare = (list: Wanted): Wanted => list.map(([name, range]) => [name, range.replace(/^npm:/, "")]);
      return unrepeated(bare(wanted), bare(wantedByNode(entry))).filter(({ name }) => !isForced(name));
    }
    // Yarn 1 lists neither the workspaces nor what they ask of each other.
    const workspaces = at(await rootManifest(files), "workspaces");
    const globs = listOf(at(workspaces, "packages") ?? workspaces).map((glob) =>
      posix.join(textOf(glob), "package.json"),
    );
    if (member && !matchesGlob(`${member}/package.json`, globs)) return [];
    // An alias shares its block with the real name, and may add a line with its own.
    const entries = [...lock.matchAll(/^(\S.*):\n(?: {2}name .*\n)? {2}version "(.*)"/gm)].map(
      ([, heading, version = ""]) => ({ names: `, ${heading?.replaceAll('"', "")}`, version }),
    );
    const versionsOf = (name: string) =>
      entries.flatMap(({ names, version }) => (names.includes(`, ${name}@`) ? version : []));
    const stale = unsatisfied(
      wanted.filter(([, range]) => semver.validRange(range)),
      versionsOf,
    ).filter(({ name }) => !isForced(name));
    const patterns = globs.length ? stale.map(({ name }) => `"name": "${name}"`) : [];
    const siblings = await snapshot.search({ patterns, paths: ["**/package.json"] });
    return stale.filter(({ name }) => !siblings.some(({ text }) => text.includes(`"${name}"`)));
  },
};
