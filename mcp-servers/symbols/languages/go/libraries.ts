import { homedir } from "node:os";
import { join } from "node:path";
import { isWithin } from "../../../../util/index.js";
import type { Libraries } from "../facts/libraries.js";

/** In any GOPATH. */
export const goModuleFolder = "pkg/mod";

/** In the user's home. */
export const goModuleCache = `go/${goModuleFolder}`;

/** The environment in which Go fetches neither modules nor a toolchain. */
export const goOffline = <Folder>(cache: Folder) => ({ GOPROXY: "off", GOTOOLCHAIN: "local", GOMODCACHE: cache });

/** The modules that a `go.mod` requires. */
export function goRequirements(manifest: string): { name: string; version: string }[] {
  const required = manifest.replace(/\/\/.*/g, "").replace(/^(exclude|retract|replace)\s*(\([^)]*\)|\s.*)/gm, "");
  const lines = required.matchAll(/^(?:require\b)?[ \t]*([\w./~-]+)[ \t]+(v\d\S*)/gm);
  return Array.from(lines, ([, name = "", version = ""]) => ({ name, version }));
}

export const fetchedModules: Libraries = {
  marker: "go.mod",
  within: { cache: goModuleCache },
  async places(library, _, manifest) {
    const cached = (text: string) => text.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);
    return goRequirements(await manifest())
      .filter(({ name }) => isWithin(library, name))
      .map(({ name, version }) =>
        join(homedir(), goModuleCache, cached(`${name}@${version}`), library.slice(name.length)),
      );
  },
};

export function goReplacements(manifest: string): { name: string; target: string }[] {
  const lines = manifest.matchAll(/^[ \t]*(?:replace\s+)?(\S+)(?:\s+v\S+)?\s+=>\s*(\S*)/gm);
  return Array.from(lines, ([, name = "", target = ""]) => ({ name, target }));
}
