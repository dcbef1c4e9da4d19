import { existsSync, realpathSync } from "node:fs";
import { join, posix } from "node:path";
import { foldersAbove, memoize, uniqueBy } from "../../../util/index.js";
import { runProgram } from "../../sandbox/program.js";
import { findProgram } from "../../sandbox/programs.js";
import {
  capturesOf,
  environmentNames,
  modulesImportedIn,
  packageFile,
  type Resolver,
  type SourceFile,
  sitePackages,
} from "../../symbols/index.js";
import { helperCall } from "../helpers.js";
import type { Callable, Installation, Project, RunLanguage, TestResult } from "./types.js";

const maxDataFiles = 20;

/** The host's own Python says where it is, since a version manager's shim cannot work in the sandbox. */
async function hostPython(): Promise<string[]> {
  const program = await findProgram("python3");
  const question = ["-I", "-c", "import sys; print(sys.executable); print(sys.prefix)"];
  const answer = program && (await runProgram({ command: [program, ...question], folder: "/", timeoutSeconds: 20 }));
  return answer && answer.exitCode === 0 ? answer.stdout.trim().split("\n") : [];
}

async function install(paths: string[], project: Project): Promise<Installation | undefined> {
  const isEnvironment = (folder: string) =>
    ["pyvenv.cfg", "bin/python"].every((name) => existsSync(join(folder, name)));
  const own = [...project.installed(environmentNames, paths).map(({ real }) => real), ...project.mounts];
  const found = own.find(isEnvironment);
  const [program, prefix = ""] = found ? [join(found, "bin/python"), found] : await hostPython();
  if (!program) return undefined;
  const packages = isEnvironment(prefix) ? (await sitePackages(prefix)).filter(existsSync) : [];
  const env = { PYTHON: realpathSync(program), PYTHONPATH: packages.join(":"), PYTHONDONTWRITEBYTECODE: "1" };
  return { programs: [env.PYTHON], mounts: packages, env };
}

const callablesOf = memoize(
  (file: SourceFile) =>
    file.declarations.flatMap((declaration): Callable | [] => {
      const { name, qualifiedName: symbol, parent: owner, prefix, local, syntax } = declaration;
      if (syntax !== "function_definition" || local || /@(\w+\.)*(overload|setter|deleter)\b/.test(prefix)) return [];
      if (!owner || /@(static|class)method/.test(prefix))
        return { symbol, name: symbol, form: "function", declaration };
      if (/^__(init|new)__$/.test(name)) return { symbol, name: owner.qualifiedName, form: "constructor", declaration };
      return { symbol, name, form: /@[\w.]*property\b/.test(prefix) ? "getter" : "method", declaration, owner };
    }),
  new WeakMap(),
);

async function needs(path: string, text: string, resolver: Resolver): Promise<Map<string, string>> {
  const modules = modulesImportedIn(text);
  const found = await Promise.all(modules.map((module) => resolver.workspace.locate(path, module)));
  const { paths } = await resolver.workspace.index();
  const beside = await resolver.workspace.filesIn(posix.dirname(path));
  const data = beside.filter((other) => /\.(json|ya?ml|toml|txt|ini)$/.test(other));
  const needed = [
    ...found.flatMap((meaning) => (meaning.is === "module" && meaning.path) || []),
    ...foldersAbove(path).map((folder) => posix.join(folder, packageFile)),
    ...data.slice(0, maxDataFiles),
  ];
  return new Map(needed.filter((other) => paths.has(other)).map((other) => [other, other]));
}

function testCommand({ path, text, names }: { path: string; text: string; names: string[] }): string | undefined {
  if (!/(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/.test(path)) return undefined;
  // One file often holds the tests of a whole library.
  const chosen = text.split(/^(?=class |def |async def )/m).flatMap((block) => {
    const name = /^(?:class (\w*Test\w*)|(?:async )?def (test\w*))/.exec(block)?.slice(1).find(Boolean);
    return name && block.match(/\w+/g)?.some((word) => names.includes(word)) ? name : [];
  });
  const options = `-q -rA --tb=short --color=no --show-capture=no -p no:cacheprovider -k "${chosen.join(" or ")}"`;
  return `COLUMNS=400 PYTHONPATH="$PWD/src:$PYTHONPATH" "$PYTHON" -m pytest ${options} "$1"`;
}

const summaryLine =
  /^(PASSED|FAILED|ERROR|SUBFAIL.*?(?= \S+\.py::)) (.+?\.py)(?:::([^[\n]+?(?:\[.*?\])?))?(?: - (.*))?$/gm;

/** From pytest 9 on, a unittest is listed as passed beside each of its subtests that failed. */
function results(output: string, path: string): TestResult[] {
  const all = [...output.matchAll(summaryLine)].map(([, status, , name = path, message]) => ({
    name,
    failure: status === "PASSED" ? undefined : (message ?? /^E +(.*)/m.exec(output)?.[1] ?? "failed"),
  }));
  return uniqueBy([...all.filter(({ failure }) => failure), ...all], ({ name }) => name);
}

export const python: RunLanguage = {
  name: "Python",
  files: /\.py$/,
  install,
  tests: { declared: /^\s*(async )?def test/m, command: testCommand, results },
  calling: {
    command: ["/bin/sh", "-c", 'PYTHONHASHSEED=$SEED exec "$PYTHON" -W ignore "$0"'],
    harness: new URL("harness.py", import.meta.url),
    comment: "#",
    callablesOf,
    needs,
    prepare: async (_, text) => text,
    plain: async (source) => source,
    nodes: {
      calls: ["call"],
      members: ["attribute"],
      subscripts: ["subscript"],
      strings: ["string"],
      numbers: ["integer", "float"],
      collections: ["list", "dictionary"],
    },
    isInert: (statement) => statement.kind() === "expression_statement" && statement.child(0)?.kind() === "string",
    isGlobal: (name, file) =>
      file.isBuiltin(name) || /^(None|True|False|help|quit|copyright|credits|license)$/.test(name),
    errorsCaughtIn: (code) => capturesOf(code, /\bexcept \(?([\w.]+)/g).map((type) => `${type}("failed")`),
    lambda: (expression) => `lambda *xs: ${expression}`,
    clues: [
      [
        /§\.([lr]?(strip|split|partition|find|just)|lower|upper|(starts|ends)with|replace|encode|format|splitlines)\(/,
        "string",
      ],
      [
        /\b(re\.\w+\(.*, *|_RE\.\w+\(|\.(match|search|findall|loads)\(|url\w+\(|Path\()§|["'] *\+=? *§|§ *\+=? *f?["']/,
        "string",
      ],
      [/["'] (not )?in §/, "string"],
      [/§\.(append|extend|insert|sort|index|count)\(|\bin §:?$|\bin §[\]) ]|§\[[-\d:]|[(, ]\*§/m, "list"],
      [
        /\b(len|iter|list|tuple|set|sorted|sum|enumerate|zip|reversed|islice|chain|any|all|join|deque|tee)\(§[,)]/,
        "list",
      ],
      [/\b(map|filter|zip)\(.*, *§|\byield from §/, "list"],
      [/§\.(get|items|keys|values|setdefault|update)\(|§\[["']|["'] (not )?in §|\*\*§|\bdict\(§/, "map"],
      [/§\.(add|discard|union|intersection)\(/, "set"],
      [/§\(|\b(map|filter|callable|partial)\(§|key=§/, "function"],
      [/\b(range|abs|round|int|float|divmod)\((.*, *)?§[,)]|\bislice\(.*, *§/, "number"],
      [/§\.(year|month|day|hour|strftime|isoformat|timestamp|astimezone|tzinfo)\b|now\(\) *[-<>]=? *§/, "date"],
      [/§ is (not )?None|(=|return|\() ?§ or /, "none"],
      [/\b(if|not|and|or|while) §( *:|\)| and| or| else|$)/m, "boolean"],
    ],
    types: [
      [/^(int|float|Decimal|Number|Real)$/, "number"],
      [/^(str|AnyStr|Text)$/, "string"],
      [/^bool$/, "boolean"],
      [/^([Ll]ist|[Tt]uple|(Mutable)?Sequence|Itera(ble|tor)|Collection)$/, "list"],
      [/^([Dd]ict|(Mutable)?Mapping)$/, "map"],
      [/^([Ss]et|frozenset)$/, "set"],
      [/^Callable$/, "function"],
      [/^date(time)?$/, "date"],
      [/^(None|Optional)$/, "none"],
    ],
    values: {
      none: ["None"],
      boolean: ["True", "False"],
      function: ["lambda x: x", "lambda x: x % 2", "lambda *xs: xs", "lambda a, b: a + b", "bool", "lambda *xs: None"],
      date: ["2020, 1, 31", "2024, 2, 29, 23, 59", "2031, 12, 31"].map((day) => helperCall("utc", day)),
    },
    odd: {
      number: ['float("inf")', 'float("nan")', "-0.0", "10**18"],
      string: ['b"ab"'],
      list: ["iter([1, 2, 3])", "iter([])", "(1, 2)", "()", '"abc"', "range(5)", "range(9, 0, -2)", "[None, 0, None]"],
    },
    setOf: (list) => `set(${list})`,
    mapsAreObjects: false,
    spread: "*",
    construct: (type) => type,
  },
};
