import { readFileSync } from "node:fs";
import { devNull } from "node:os";
import { delimiter, dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { findProgram } from "../../../mcp-servers/sandbox/programs.js";
import { goOffline, scriptEndings } from "../../../mcp-servers/symbols/index.js";
import { operands, unique } from "../../../util/index.js";
import { sourcesAmong } from "../../commits.js";

export interface Diagnostic {
  path: string;
  line: number;
  message: string;
}

/** A copy of a repository's sources, with every path that it holds. */
export interface Workspace {
  folder: string;
  paths: string[];
}

/**
 * A compiler or type checker, set up to read the code and never run it: no build script, plugin or annotation
 * processor, and none of the repository's own configuration.
 */
export interface Oracle {
  name: string;
  language: string;
  /** What must be on PATH. */
  program?: string;
  sources: RegExp;
  /** Other files that it needs to follow imports. */
  support?: RegExp;
  /** The errors in at least these files. */
  check(workspace: Workspace, files: string[]): Promise<Diagnostic[]>;
}

/** Exit code 1 means errors in the code. Any other failure must not pass for a clean compile. */
async function diagnosticsOf(program: string, args: string[], cwd: string, env = {}): Promise<Diagnostic[]> {
  const options = { cwd, env: { LC_ALL: "C.UTF-8", ...env }, reject: false, all: true, timeout: 900_000 } as const;
  const { all = "", exitCode } = await execa(program, args, options);
  const found = [...all.matchAll(/^(?:\.\/)?(.+?):(\d+):(?:\d+:)? (?:fatal )?error: (.*)$/gm)].map(
    ([, path = "", line, message = ""]) => ({ path, line: Number(line), message }),
  );
  if (exitCode === 0 || (exitCode === 1 && found.length)) return found;
  throw new Error(`${program} could not check the code: ${all.trim().split("\n").slice(-2).join(" ")}`);
}

const foldersOf = (paths: string[], pattern: RegExp) => unique(paths.filter((path) => pattern.test(path)).map(dirname));

const go: Oracle = {
  name: "go/types",
  language: "go",
  program: "go",
  sources: /\.go$/,
  support: /(^|\/)go\.mod$/,
  check({ folder }, files) {
    const checker = fileURLToPath(new URL("check.go", import.meta.url));
    const env = { ...goOffline(process.env.GOMODCACHE), GOWORK: "off", GO111MODULE: "off" };
    return diagnosticsOf("go", ["run", checker, folder, ...files], dirname(checker), env);
  },
};

const gcc: Oracle = {
  name: "gcc",
  language: "c",
  program: "gcc",
  sources: /\.[ch]$/,
  async check({ folder, paths }, files) {
    const shallow = foldersOf(paths, /^([^/]+\/){0,2}[^/]+\.h$/);
    const includes = unique([".", ...shallow.map(dirname), ...shallow]).flatMap((one) => ["-idirafter", `./${one}`]);
    const errors = ["implicit-function-declaration", "int-conversion", "incompatible-pointer-types"];
    const flags = ["-fsyntax-only", "-ftrack-macro-expansion=0", ...errors.map((name) => `-Werror=${name}`)];
    const units = files.filter((file) => file.endsWith(".c"));
    return units.length ? diagnosticsOf("gcc", [...flags, ...includes, ...operands(units)], folder) : [];
  },
};

const javac: Oracle = {
  name: "javac",
  language: "java",
  program: "javac",
  sources: /(?<!module-info)\.java$/,
  check({ folder, paths }, files) {
    const oneEach = new Map(paths.map((path) => [dirname(path), path]));
    const roots = [...oneEach].map(([within, path]) => {
      const declared = /^package\s+([\w.]+)/m.exec(readFileSync(join(folder, path), "utf8"))?.[1];
      return join(within, ...(declared?.split(".").map(() => "..") ?? []));
    });
    const flags = ["-proc:none", "-implicit:none", "-Xprefer:source", "-nowarn", "-encoding", "UTF-8"];
    const machine = ["-J-Duser.language=en", "-J-XX:TieredStopAtLevel=1"];
    // Missing dependencies would otherwise stop it before it checks any call.
    const persist = ["-Xmaxerrs", "1000000", "-XDshould-stop.ifError=FLOW", "-XDshould-stop.ifNoError=FLOW"];
    const sourcePath = unique(roots)
      .filter((root) => !root.startsWith(".."))
      .join(delimiter);
    return diagnosticsOf(
      "javac",
      [...machine, ...flags, ...persist, "-sourcepath", sourcePath, ...operands(files)],
      folder,
    );
  },
};

const mypy: Oracle = {
  name: "mypy",
  language: "python",
  program: "mypy",
  sources: /\.py$/,
  support: /(^|\/)pyproject\.toml$/,
  check({ folder, paths }, files) {
    const roots = [".", ...foldersOf(paths, /(^|\/)(pyproject\.toml|setup\.py)$/)].flatMap((root) => [
      root,
      join(root, "src"),
    ]);
    const flags = ["--config-file=", `--cache-dir=${devNull}`, "--no-site-packages", "--ignore-missing-imports"];
    const scope = ["--check-untyped-defs", "--follow-imports=silent", "--explicit-package-bases"];
    return diagnosticsOf("mypy", [...flags, ...scope, ...operands(files)], folder, {
      MYPYPATH: roots.join(delimiter),
    });
  },
};

const typescript: Oracle = {
  name: "TypeScript",
  language: "typescript",
  sources: new RegExp(`\\.(${scriptEndings})$`),
  support: /(^|\/)package\.json$/,
  async check({ folder }, files) {
    const { Project, ts } = await import("ts-morph");
    const project = new Project({
      compilerOptions: {
        allowJs: true,
        checkJs: true,
        noEmit: true,
        skipLibCheck: true,
        allowImportingTsExtensions: true,
        types: [],
        target: ts.ScriptTarget.ESNext,
        module: ts.ModuleKind.Preserve,
        moduleResolution: ts.ModuleResolutionKind.Bundler,
        jsx: ts.JsxEmit.Preserve,
      },
    });
    const sources = files.map((file) => project.addSourceFileAtPath(join(folder, file)).compilerNode);
    const program = project.getProgram().compilerObject;
    return sources.flatMap((source) =>
      [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)].map((diagnostic) => ({
        path: relative(folder, source.fileName),
        line: source.getLineAndCharacterOfPosition(diagnostic.start ?? 0).line + 1,
        message: ts.flattenDiagnosticMessageText(diagnostic.messageText, " "),
      })),
    );
  },
};

const oracles = [go, gcc, javac, mypy, typescript];

/** For whichever language has the most source files. */
export async function oracleFor(paths: string[]): Promise<Oracle> {
  const filesOf = ({ sources }: Oracle) => sourcesAmong(paths, sources).length;
  const [oracle] = oracles.filter((one) => filesOf(one) > 1).sort((a, b) => filesOf(b) - filesOf(a));
  if (!oracle) throw new Error(`it has no code in ${oracles.map(({ language }) => language).join(", ")}`);
  if (oracle.program && !(await findProgram(oracle.program))) throw new Error(`${oracle.program} is not on PATH`);
  return oracle;
}
