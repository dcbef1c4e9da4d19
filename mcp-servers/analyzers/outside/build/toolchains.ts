import type { toolchains as names } from "../../../../policies/index.js";
import { foldersAbove, pickBy } from "../../../../util/index.js";
import { mountedCache } from "../../../sandbox/mounts.js";
import { homeFolder, workFolder } from "../../../sandbox/run.js";
import {
  cargoRegistry,
  endingIn,
  goModuleFolder,
  goOffline,
  languages,
  pythonManifest,
  typedScript,
} from "../../../symbols/index.js";

export type ToolchainName = (typeof names)[number];

interface Toolchain {
  /** The name of a file that gives a project away. */
  marker: RegExp;
  compiles: RegExp;
  /** Set when a project inside another is built by itself, and not as a part of the outer one. */
  nested?: "apart";
  /** The first must be installed; the others are made visible where they are. */
  programs: string[];
  /** A shell script that compiles offline and runs no tests. The configured flags arrive as "$@". */
  script: string;
  /** Variables that keep it offline and point it at the operator's read-only package caches. */
  env?(cache: (ending: string) => string | undefined): Record<string, string | undefined>;
}

const jvm = /\.(java|kt|scala|groovy)$/;
const native = endingIn([...languages.c.extensions, ...languages.cpp.extensions, "cu", "m", "mm", "s"], "i");

/** In order of detection: a Makefile often only wraps one of the others. */
export const toolchains: Record<ToolchainName, Toolchain> = {
  gradle: {
    marker: /^(build|settings)\.gradle(\.kts)?$/,
    compiles: jvm,
    programs: ["gradle", "java"],
    script: 'gradle --offline --no-daemon --console=plain --continue testClasses "$@"',
    env: (cache) => ({ GRADLE_USER_HOME: `${homeFolder}/.gradle`, GRADLE_RO_DEP_CACHE: cache(".gradle/caches") }),
  },
  maven: {
    marker: /^pom\.xml$/,
    compiles: jvm,
    programs: ["mvn", "java"],
    // Without the tracking file, Maven accepts cached artifacts from a mirror whose settings it cannot see.
    script:
      'mvn -o -B -q -Dstyle.color=never "-Dmaven.repo.local=$PACKAGES" ' +
      '-Daether.enhancedLocalRepository.trackingFilename=none "$@" test-compile',
    env: (cache) => ({ PACKAGES: cache(".m2/repository") ?? `${homeFolder}/.m2` }),
  },
  cargo: {
    marker: /^Cargo\.toml$/,
    compiles: /\.rs$/,
    programs: ["cargo", "rustc"],
    script:
      `mkdir ~/.cargo; [ -z "$PACKAGES" ] || ln -s "$PACKAGES" ~/${cargoRegistry}; ` +
      'cargo check --offline --workspace --all-targets --message-format short "$@"',
    env: (cache) => ({ PACKAGES: cache(cargoRegistry) }),
  },
  go: {
    marker: /^go\.mod$/,
    compiles: /\.go$/,
    nested: "apart",
    programs: ["go"],
    script: 'go build -buildvcs=false "$@" ./...',
    env: (cache) => goOffline(cache(goModuleFolder)),
  },
  dotnet: {
    marker: /\.(slnx?|csproj)$/,
    compiles: /\.(cs|razor|xaml)$/,
    programs: ["dotnet"],
    script: 'dotnet build --nologo --source "$PACKAGES" "$@"',
    env: (cache) => ({ PACKAGES: cache(".nuget/packages") ?? homeFolder, DOTNET_CLI_TELEMETRY_OPTOUT: "1" }),
  },
  tsc: {
    marker: /^tsconfig\.json$/,
    compiles: typedScript,
    nested: "apart",
    programs: ["tsc", "node"],
    // A config that only refers to others passes unchecked without `--build`. That refuses most flags, and it emits,
    // which many another config does not allow.
    script:
      `[ -z "$PACKAGES" ] || ln -s "$PACKAGES" ${workFolder}/../node_modules; ` +
      `grep -q '"references"' tsconfig.json && [ -z "$(tsc --listFilesOnly "$@")" ] && mode=--build; ` +
      `tsc \${mode:---noEmit} --pretty false "$@"`,
    env: (cache) => ({ PACKAGES: cache("node_modules") }),
  },
  cmake: {
    marker: /^CMakeLists\.txt$/,
    compiles: native,
    programs: ["cmake", "make", "cc", "c++"],
    script: 'cmake -S . -B ~/build "$@" && cmake --build ~/build --parallel "$(nproc)"',
  },
  python: {
    marker: pythonManifest,
    compiles: /\.py$/,
    programs: ["python3"],
    script: 'python3 -I -m compileall -q "$@" .',
  },
  make: { marker: /^(GNUm|[Mm])akefile$/, compiles: native, programs: ["make", "cc", "c++"], script: 'make -k "$@"' },
};

export function cacheEnv(toolchain: Toolchain, mounts: string[], folder: string): Record<string, string> {
  const cache = (ending: string) => mountedCache(mounts, ending, [folder, ...foldersAbove(folder)]);
  return pickBy(toolchain.env?.(cache) ?? {}, (value) => value !== undefined) as Record<string, string>;
}
