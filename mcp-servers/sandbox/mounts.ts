import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { isWithin } from "../../util/index.js";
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

/** The operator may mount a cache itself, or the folder above it. One that is named after a project's folder wins. */
export function mountedCache(mounts: string[], ending: string, folders: string[] = []): string | undefined {
  const caches = mounts.flatMap((mount) => [resolve(mount), resolve(mount, ending.split("/")[1] ?? ".")]);
  const endings = [...folders, "."].map((folder) => join("/", folder, ending));
  return endings.flatMap((end) => caches.filter((cache) => cache.endsWith(end)))[0];
}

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

const isSystem = (path: string) => /^\/(usr|s?bin)\//.test(path);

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
