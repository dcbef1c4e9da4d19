import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { endsInPath, isWithin } from "../../util/index.js";
import { findProgram } from "./programs.js";

/** `/etc` also holds credentials, so only what programs need in order to start is shown. */
const fromEtc = /^(alternatives|ld\.so\..*|java.*|os-release|localtime|passwd|group)$/;
const system = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/maven/m2.conf", "/etc/maven/logging"];

/** Arguments for bubblewrap that show the operating system's programs, read-only. */
export function systemMounts(): string[] {
  const etc = readdirSync("/etc").filter((name) => fromEtc.test(name));
  return [...system, ...etc.map((name) => join("/etc", name))]
    .filter((path) => existsSync(path))
    .flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path],
    );
}

/**
 * The mounted caches that serve some folders of a repository: those that are named after one, in the folders' order,
 * and then another for the top. The operator may mount a cache itself, or the folder above it.
 */
export function mountedCaches(mounts: string[], ending: string, folders: string[]) {
  const caches = mounts
    .flatMap((mount) => [resolve(mount), resolve(mount, ending.split("/")[1] ?? ".")])
    .filter((cache) => endsInPath(cache, ending));
  const named = folders.flatMap((parent) => {
    const folder = `${parent}/${ending}`;
    const real = caches.find((cache) => endsInPath(cache, folder));
    return real ? { folder, real } : [];
  });
  const top = caches.find((cache) => !named.some(({ real }) => real === cache)) ?? caches[0];
  return top ? [...named, { folder: ending, real: top }] : [];
}

/** For a tool that reads only one. */
export const mountedCache = (mounts: string[], ending: string, folders: string[] = []): string | undefined =>
  mountedCaches(mounts, ending, folders)[0]?.real;

interface Toolchain {
  mounts: string[];
  /** Where each program really is, by name. */
  programs: Map<string, string>;
  env: Record<string, string>;
}

/** What must be visible for these programs to run, where they are installed outside the system's folders. */
export async function toolchainOf(programs: string[]): Promise<Toolchain> {
  const toolchain: Toolchain = { mounts: [], programs: new Map(), env: {} };
  for (const found of await Promise.all(programs.map((name) => (isAbsolute(name) ? name : findProgram(name))))) {
    if (!found) continue;
    const real = realpathSync(found);
    toolchain.programs.set(basename(found), real);
    if (!isSystem(real)) toolchain.mounts.push(...installationOf(real));
    // rustup's stand-ins pick the real compiler from a folder of their own.
    const rustup = process.env.RUSTUP_HOME || join(homedir(), ".rustup");
    if (existsSync(join(dirname(real), "rustup")) && existsSync(rustup)) {
      toolchain.mounts.push(rustup);
      toolchain.env.RUSTUP_HOME = rustup;
    }
  }
  return toolchain;
}

const isSystem = (path: string) => system.some((folder) => isWithin(path, folder));

function installationOf(program: string): string[] {
  const folder = dirname(program);
  const prefix = dirname(folder);
  const entries = (root: string) => readdirSync(root).flatMap((name) => (name[0] === "." ? [] : [join(root, name)]));
  const holdsHome = (path: string) => isWithin(homedir(), path);
  if (basename(program) === "dotnet" && !holdsHome(folder)) return entries(folder);
  if (!/^(bin|shims)$/.test(basename(folder))) return [program];
  // Beside `~/.cargo/bin` and `~/.local/bin` lie tokens and data, not libraries.
  if (holdsHome(prefix) || /^\.(cargo|local)$/.test(basename(prefix))) return [folder];
  return entries(prefix);
}
