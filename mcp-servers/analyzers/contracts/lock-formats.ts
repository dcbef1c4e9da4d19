import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import { goReplacements, goRequirements } from "../../symbols/index.js";
import {
  at,
  entriesUnder,
  type Files,
  type LockFormat,
  listOf,
  rangesUnder,
  textOf,
  unrepeated,
  unsatisfied,
  valuesOf,
  type Wanted,
} from "./mismatches.js";
import { npm, pnpm, yarn } from "./node-locks.js";

/** The versions of each package in a list of them. */
function versionsIn(packages: unknown[], normal = (name: string) => name) {
  return (name: string) =>
    packages.flatMap((one) => (normal(textOf(at(one, "name"))) === name ? textOf(at(one, "version")) : []));
}

const tomlPackages = async (files: Files) => listOf(at(await files.parsed(parseToml), "package"));

/** A dependency in TOML is a range, or a table that may hold one. */
const rangeIn = (entry: unknown) => textOf(at(entry, "version") ?? entry);

const cargo: LockFormat = {
  install: "cargo build --locked",
  update: "cargo check",
  severity: "medium",
  async compare(files) {
    const [manifest, packages] = [parseToml(files.manifest), await tomlPackages(files)];
    const wantedIn = (tables: unknown[]): Wanted =>
      tables
        .flatMap((table) => entriesUnder(table, ["dependencies", "dev-dependencies", "build-dependencies"]))
        .map(([key, entry]) => [textOf(at(entry, "package")) || key, rangeIn(entry)]);
    const own = packages.find((one) => at(one, "name") === at(manifest, "package", "name") && !at(one, "source"));
    const direct = own ? wantedIn([manifest, ...valuesOf(manifest.target)]) : [];
    const versionsOf = versionsIn(packages);
    const toSemver = (range: string) => range.replace(/(^|,)\s*(?=\d[^*,]*(,|$))/g, " ^").replaceAll(",", " ");
    // A workspace may offer what no member takes, and may give what a member takes another name.
    const offered = files.member ? [] : wantedIn([manifest.workspace]);
    const versioned = [...direct, ...offered].filter(([name, range]) => range && versionsOf(name).length);
    const locked = listOf(at(own, "dependencies")).map((entry): [string, undefined] => [
      textOf(entry).replace(/ .*/, ""),
      undefined,
    ]);
    const listed = unrepeated(direct, locked);
    const mayBeAlias = listed.some(({ name }) => direct.some(([one, range]) => one === name && !range));
    const isPair = mayBeAlias && listed.some(({ name }) => locked.some(([one]) => one === name));
    return [...(isPair ? [] : listed), ...unsatisfied(versioned, versionsOf, toSemver)];
  },
};

const goSum: LockFormat = {
  install: "go build",
  update: "go mod tidy",
  severity: "high",
  async compare({ manifest, lock, member, snapshot }) {
    if (member) return [];
    // In a workspace, the sums of the other modules count too.
    const doubtful = (await snapshot.list()).some((path) => posix.basename(path) === "go.work");
    const replaced = goReplacements(manifest).map(({ name }) => name);
    return goRequirements(manifest).flatMap(({ name, version }) =>
      replaced.includes(name) || lock.includes(`${name} ${version}/go.mod `)
        ? []
        : { name, problem: `\`${name}\` has no checksum for ${version}`, doubtful },
    );
  },
};

/** To Python and Composer, `>2` admits 2.1. To semver it starts at 3. */
const withLowerBound = (range: string) => range.replace(/>(?=\s*v?\d+(\.\d+)?(?![.\d]))/g, ">=");

const pythonName = (name: string) => name.toLowerCase().replace(/[-_.]+/g, "-");

/** Clauses in a fixed order and without idle zeros or pre-release marks, as two spellings of one range then agree. */
const pythonRange = (range: string) =>
  range
    .replace(/[\s()]/g, "")
    .split(",")
    .filter(Boolean)
    .map((clause) => clause.replace(/(?<=\.)0+(?=\d)|(\.0)+$|(?<=\d)[-.]?[a-z].*/gi, ""))
    .sort()
    .join(",");

/** The requirements of a `pyproject.toml`, its extras and its groups, with their ranges as written. */
function wantedByPython(manifest: unknown, more: unknown[] = []): Wanted {
  const groups = [at(manifest, "project", "optional-dependencies"), at(manifest, "dependency-groups")];
  const lists = [at(manifest, "project", "dependencies"), ...groups.flatMap(valuesOf), ...more];
  return lists.flatMap(listOf).flatMap((requirement): Wanted => {
    const [, name, range = ""] = /^\s*([\w.-]+)\s*(?:\[.*?\])?([^;@]*)/.exec(textOf(requirement)) ?? [];
    return name ? [[pythonName(name), range.trim()]] : [];
  });
}

const uv: LockFormat = {
  install: "uv sync --locked",
  update: "uv lock",
  severity: "medium",
  async compare(files) {
    const manifest = parseToml(files.manifest);
    const own = (await tomlPackages(files)).find(
      (one) => (at(one, "source", "editable") ?? at(one, "source", "virtual")) === (files.member || "."),
    );
    const isDynamic = listOf(at(manifest, "project", "dynamic")).some((field) =>
      textOf(field).endsWith("dependencies"),
    );
    // The first versions of the format do not repeat the requirements.
    if (isDynamic || !at(own, "metadata")) return [];
    const lists = [at(own, "metadata", "requires-dist"), ...valuesOf(at(own, "metadata", "requires-dev"))];
    const locked = lists.flatMap(listOf).map((entry): [string, string | undefined] => {
      const hasSource = ["editable", "virtual", "directory", "path", "git", "url"].some((key) => at(entry, key));
      return [textOf(at(entry, "name")), hasSource ? undefined : pythonRange(textOf(at(entry, "specifier")))];
    });
    const wanted = wantedByPython(manifest, [at(manifest, "tool", "uv", "dev-dependencies")]);
    return unrepeated(
      wanted.map(([name, range]) => [name, pythonRange(range)]),
      locked,
    ).filter(({ name }) => name !== at(own, "name"));
  },
};

const poetry: LockFormat = {
  install: "poetry install",
  update: "poetry lock",
  severity: "high",
  async compare(files) {
    if (files.member) return [];
    const manifest = parseToml(files.manifest);
    const own = at(manifest, "tool", "poetry");
    const tables = [own, ...valuesOf(at(own, "group"))];
    const listed = tables
      .flatMap((table) => entriesUnder(table, ["dependencies", "dev-dependencies"]))
      .map(([name, entry]): Wanted[0] => [pythonName(name), rangeIn(entry)]);
    const skipped = ["python", pythonName(textOf(at(manifest, "project", "name")))];
    const wanted = [...listed, ...wantedByPython(manifest)].filter(([name]) => !skipped.includes(name));
    const toSemver = (range: string) =>
      withLowerBound(range).replace(/[,()]/g, " ").replaceAll("~=", ">=").replaceAll("==", "=");
    return unsatisfied(wanted, versionsIn(await tomlPackages(files), pythonName), toSemver);
  },
};

const composer: LockFormat = {
  install: "composer install",
  update: "composer update",
  severity: "high",
  compare(files) {
    if (files.member) return [];
    const [manifest, lock]: unknown[] = [JSON.parse(files.manifest), JSON.parse(files.lock)];
    const packages = [at(lock, "packages"), at(lock, "packages-dev")].flatMap(listOf);
    const standIns = [manifest, ...packages]
      .flatMap((one) => entriesUnder(one, ["replace", "provide"]))
      .map(([name]) => name);
    // Without a vendor, a name is PHP itself or one of its extensions.
    const wanted = rangesUnder(manifest, ["require", "require-dev"]).filter(
      ([name]) => name.includes("/") && !standIns.includes(name),
    );
    const toSemver = (range: string) =>
      withLowerBound(range)
        .replace(/\|+/g, "||")
        .replaceAll(",", " ")
        .replace(/~(?=\d+\.\d+(?![.\d]))/g, ">=");
    return unsatisfied(
      wanted.map(([name, range]) => [name.toLowerCase(), range]),
      versionsIn(packages, (name) => name.toLowerCase()),
      toSemver,
    );
  },
};

export const lockFormats = { npm, pnpm, yarn, cargo, goSum, uv, poetry, composer };
