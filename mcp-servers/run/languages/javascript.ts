import { existsSync, lstatSync, mkdirSync, readdirSync, readlinkSync, symlinkSync } from "node:fs";
import { isAbsolute, join, posix } from "node:path";
import type { SgNode } from "@ast-grep/napi";
import { foldersAbove, memoize, unique } from "../../../util/index.js";
import { mountedCaches } from "../../sandbox/mounts.js";
import { findProgram } from "../../sandbox/programs.js";
import {
  type Declaration,
  holdsMarkup,
  importedBy,
  isScriptFunction,
  kindOf,
  type Resolver,
  type SourceFile,
  scriptEndings,
  typedScript,
  typings,
} from "../../symbols/index.js";
import { isDefined } from "../calls.js";
import { nodeOf } from "../nodes.js";
import { isFunction, withProbes } from "./probes.js";
import type { Callable, Calling, Installation, Project, RunLanguage, TestResult } from "./types.js";

const packages = "node_modules";

/** Nearest first. */
function packageFolders(paths: string[], project: Project) {
  const own = project.installed([packages], paths);
  return own.length ? own : mountedCaches(project.mounts, packages, unique(paths.flatMap(foldersAbove)));
}

async function install(paths: string[], project: Project): Promise<Installation | undefined> {
  const folders = packageFolders(paths, project);
  const program = (await findProgram("node")) ?? process.execPath;
  return {
    programs: [program],
    mounts: folders.map(({ real }) => real),
    env: { NO_COLOR: "1", CI: "true" },
    link(copy) {
      for (const { folder, real } of folders) linkPackages(real, join(copy, folder));
    },
  };
}

/** Links in a folder that can be written, as test runners keep caches there. A workspace's link leads into the copy. */
function linkPackages(real: string, folder: string): void {
  mkdirSync(folder, { recursive: true });
  for (const entry of readdirSync(real, { withFileTypes: true })) {
    const [from, to] = [join(real, entry.name), join(folder, entry.name)];
    const target = entry.isSymbolicLink() ? readlinkSync(from) : from;
    if (entry.name.startsWith("@") && entry.isDirectory()) linkPackages(from, to);
    else if (!/^\.(cache|vite)/.test(entry.name) && !lstatSync(to, { throwIfNoEntry: false }))
      symlinkSync(isAbsolute(target) ? from : target, to);
  }
}

/** What holds a function, be it inside wrappers such as `memo(…)`. */
const aroundWrappers = (node: SgNode) =>
  node.ancestors().find((up) => !/^(arguments|(call|as|parenthesized)_expression)$/.test(kindOf(up)));

/** The variable at the top that holds a function. */
function holderOf(node: SgNode): string | undefined {
  if (/_declaration$/.test(kindOf(node))) return isAtTop(node) ? node.field("name")?.text() : undefined;
  const holder = aroundWrappers(node);
  const name = holder?.kind() === "variable_declarator" ? holder.field("name") : undefined;
  return holder && name?.kind() === "identifier" && isAtTop(holder.parent()) ? name.text() : undefined;
}

const isAtTop = (node: SgNode | null) => /^(program|export_statement)$/.test(kindOf(node?.parent()));

/** A method may have one of these names, and a function may not. */
const reserved = /^(default|delete|catch|finally|new|import|export|continue|return|throw|switch|do|in|for|with)$/;

function callableOf(declaration: Declaration): Callable | undefined {
  const { name, qualifiedName: symbol, parent: owner, prefix, file } = declaration;
  const node = nodeOf(declaration);
  const nested = node.ancestors().some(isFunction);
  const holder = holderOf(node);
  if (holder) return { symbol: holder, name: holder, form: "function", declaration };
  if (owner?.name && owner.shape.kind === "type" && !nested) {
    if (name.startsWith("#") || /\bset\s+$/.test(prefix)) return undefined;
    if (name === "constructor") return { symbol, name: owner.name, form: "constructor", declaration };
    if (/\bstatic\b/.test(prefix)) return { symbol, name: symbol, form: "function", declaration };
    // A function in a field exists only after the constructor has run, so it is lifted out like a closure.
    if (node.kind() === "method_definition")
      return { symbol, name, form: /\bget\s+$/.test(prefix) ? "getter" : "method", declaration, owner };
  }
  // A handler goes by its route or event: `router.get("/orders", …)`.
  const label = /^([\w$.]+)\(\s*["'`]([^"'`]+)/.exec(node.parent()?.parent()?.text() ?? "");
  const handler = node.parent()?.kind() === "arguments" && label ? `${label[1]}_${label[2]}` : "";
  // Such a function is the module itself.
  const isCalledAtOnce =
    declaration.end - declaration.start > Math.max(0.9 * file.code.trim().length, 5000) ||
    /^\)?(\.call)?\(/.test(file.code.slice(declaration.end, declaration.end + 8));
  const around = aroundWrappers(node);
  const field = /field_definition$/.test(kindOf(around)) ? around : undefined;
  const fieldName = (field?.field("name") ?? field?.field("property"))?.text();
  const lifted = (name || fieldName || handler || (nested || isCalledAtOnce ? "" : "anonymous"))
    .replace(/[^\w$]+|^(?=\d)/g, "_")
    .replace(/_+/g, "_");
  if (!lifted || /\bsuper\b|\.#/.test(node.text()) || /\b[gs]et\s+$/.test(prefix)) return undefined;
  const isTaken = reserved.test(lifted) || isDefined(lifted, file, { isGlobal }, declaration);
  return {
    symbol: name ? symbol : lifted,
    name: isTaken ? `${lifted}_` : lifted,
    form: "function",
    declaration,
    lifted: true,
    nested,
  };
}

const isGlobal = (name: string) =>
  name in globalThis || /^(null|true|false|window|document|location|history)$/.test(name);

const callablesOf = memoize(
  ({ scopes }: SourceFile) =>
    scopes.declarations.flatMap((one) => (isScriptFunction(one.syntax) && callableOf(one)) || []),
  new WeakMap(),
);

/** Files that only declare types hold nothing to run. */
const runnable = new RegExp(`^(?!.*${typings.source}).*\\.(${scriptEndings})$`);

function needs(path: string, text: string, resolver: Resolver): Promise<Map<string, string>> {
  const withoutTypes = text.replace(/^(import|export) type (?!from )[^"']*["'].*/gm, "");
  return importedBy(path, withoutTypes, resolver, (file) => runnable.test(file) || file.endsWith(".json"));
}

async function compiled(source: string, path: string): Promise<string> {
  const { transform } = await import("sucrase");
  const typed = typedScript.test(path) ? (["typescript"] as const) : [];
  const { code } = transform(source, {
    transforms: [...typed, ...(/\.[cm]?ts$/.test(path) ? [] : (["jsx"] as const)), "imports"],
    jsxPragma: "__element",
    jsxFragmentPragma: "__fragment",
    production: true,
    disableESTransforms: true,
  });
  return code.replaceAll("import.meta", "__meta");
}

const prepare: Calling["prepare"] = async (path, text, watched) => {
  const lifted = watched?.exposed.filter((callable) => callable.lifted) ?? [];
  const source = watched ? withProbes(watched.file, lifted) : text;
  const needsCompiling = /^\s*(import|export)\b/m.test(text) || holdsMarkup.test(text);
  const isPlain = /\.(json|cjs)$/.test(path) || (path.endsWith(".js") && !needsCompiling);
  if (isPlain) return source;
  return compiled(source, path).catch((error) => `throw new SyntaxError(${JSON.stringify(error.message)})`);
};

function testCommand({ path, text }: { path: string; text: string }, project: Project): string | undefined {
  if (/["']node:test["']/.test(text)) {
    return `node ${typedScript.test(path) ? "--import tsx " : ""}--test --test-reporter=tap "$1"`;
  }
  const runners = Object.entries({
    vitest: 'vitest.mjs run --reporter=json --maxWorkers=1 "$file"',
    jest: 'bin/jest.js -i --json --runTestsByPath "$file"',
  });
  const [nearest] = packageFolders([path], project).flatMap(({ real }) =>
    runners.filter(([runner]) => existsSync(join(real, runner))),
  );
  if (!nearest || !/[._-](test|spec)\.\w+$|__tests__\//.test(path)) return undefined;
  const [runner, rest] = nearest;
  // A package of a workspace has its own settings for the runner.
  const toPackage =
    'file="$PWD/$1"; cd "$(dirname "$file")"; until [ -f package.json ] || [ "$PWD" = / ]; do cd ..; done';
  return `${toPackage}; node "$(node -p 'path.dirname(require.resolve("${runner}/package.json"))')"/${rest}`;
}

interface JestFile {
  status?: string;
  message?: string;
  assertionResults: { fullName: string; status: string; failureMessages?: string[] }[];
}

function results(output: string, path: string): TestResult[] {
  const report = /^\{.*"testResults".*\}$/m.exec(output)?.[0];
  if (!report) return tapResults(output, path);
  return (JSON.parse(report).testResults as JestFile[]).flatMap(({ status, message, assertionResults: tests }) => {
    if (!tests.length && message) return { name: path, failure: message };
    // Vitest skips the tests after a `beforeAll` that throws, and marks only their file as failed.
    const hookFailed = status === "failed" && tests.every((test) => test.status !== "failed");
    const failing = hookFailed ? "skipped" : "failed";
    const cause = hookFailed ? message || "a hook before it failed" : "failed";
    return tests
      .filter(({ status }) => status === "passed" || status === failing)
      .map(({ fullName, status, failureMessages: [first = cause] = [] }) => ({
        name: fullName.trim(),
        failure: status === failing ? first.replace(/\n\s+at .*/s, "") : undefined,
      }));
  });
}

/** A test's name starts with those of its suites, as in Jest. */
function tapResults(output: string, path: string): TestResult[] {
  const blocks = output.matchAll(/^( *)(?:# Subtest: (.*)|(not )?ok \d+ - (.*)\n((?: +---\n[\s\S]*?\n +\.\.\.$)?))/gm);
  const isFile = (name: string) => name.endsWith(posix.basename(path));
  const suites: string[] = [];
  return [...blocks].flatMap(([, indent = "", begun, failed, name = "", details = ""]) => {
    const depth = indent.length / 4;
    if (begun !== undefined) suites[depth] = begun;
    if (begun !== undefined || / # (SKIP|TODO)/.test(name) || details.includes("subtestsFailed")) return [];
    const error = isFile(name)
      ? /^# (\w*Error.*)/m.exec(output)
      : /error: (?:\|-)?([\s\S]*?)\n +(code|stack):/.exec(details);
    const fullName = [...suites.slice(0, depth).filter((suite) => !isFile(suite)), name].join(" ");
    return { name: isFile(name) ? path : fullName, failure: failed && (error?.[1] ?? "failed") };
  });
}

export const javascript: RunLanguage = {
  name: "JavaScript",
  files: runnable,
  install,
  tests: { declared: /^\s*(await )?(it|test|describe)[.(]/m, command: testCommand, results },
  calling: {
    command: ["node", "--max-old-space-size=768", "--no-warnings"],
    harness: new URL("harness.cjs", import.meta.url),
    comment: "//",
    callablesOf,
    needs,
    prepare,
    plain: async (source) =>
      /\b(import|as|satisfies)\s|\b(const|let) \w+:|\w<\w|\(\w+: /.test(source)
        ? compiled(source, "script.ts").catch(() => source)
        : source,
    nodes: {
      calls: ["call_expression", "new_expression"],
      members: ["member_expression"],
      subscripts: ["subscript_expression"],
      strings: ["string", "template_string", "regex"],
      numbers: ["number"],
      collections: ["array", "object"],
    },
    isInert: (statement) => /^(interface|type_alias)_declaration$|_signature$/.test(kindOf(statement)),
    isGlobal,
    errorsCaughtIn: (code) => (/\bcatch\b/.test(code) ? ['new Error("failed")'] : []),
    lambda: (expression) => `() => (${expression})`,
    clues: [
      [
        /§\??\.(trim\w*|split|to(Lower|Upper)Case|(starts|ends)With|replace\w*|match\w*|char\w*At|substr\w*|pad\w+)\(/,
        "string",
      ],
      [
        /(\.(test|exec)|JSON\.parse|parse(Int|Float)|URL|URIComponent)\(§|["'`] *\+=? *§|§ *\+=? *["'`]|\$\{§\}/,
        "string",
      ],
      [/§\??\.(length|slice|indexOf|includes)\b/, "string"],
      [
        /§\??\.(length|map|filter|forEach|reduce|some|every|find\w*|push|join|sort|concat|slice|indexOf|includes)\b/,
        "list",
      ],
      [/\bof §|§\[(\d|i\b|idx|index)|[[(,] *\.\.\.§|\] = §|(isArray|Array\.from|new Set)\(§/, "list"],
      [/Object\.\w+\(§|\bin §|§\[(["']|key|prop|name)|\{ *\.\.\.§/, "map"],
      [/\} = §/, "object"],
      [/§\??\.(has|add|size)\b/, "set"],
      [/§(\?\.)?\(|§\.(call|apply)\(|\.(map|filter|sort|reduce|forEach)\(§[,)]/, "function"],
      [/(Math\.\w+|isNaN|isFinite|isInteger|\.slice|Array)\((.*, *)?§[,)]|§\.toFixed/, "number"],
      [/§\.(getTime|getFullYear|getMonth|getDate|toISOString)\(/, "date"],
      [/§ *(\?\.|\?\?|\|\||[!=]==? *(null|undefined))|!§[^.]/, "none"],
      [/(if \(|!|&& |\|\| )§ *(\)|&&|\|\|)|§ (\?|&&) /, "boolean"],
    ],
    types: [
      [/^number$/, "number"],
      [/^(string|PropertyKey)$/, "string"],
      [/^boolean$/, "boolean"],
      [/^((Readonly)?Array|ArrayLike|Iterable)$/, "list"],
      [/^(Record|object|Object)$/, "map"],
      [/^(Readonly)?Set$/, "set"],
      [/^Function$/, "function"],
      [/^Date$/, "date"],
      [/^(null|undefined)$/, "none"],
    ],
    values: {
      none: ["undefined", "null"],
      boolean: ["true", "false"],
      function: [
        "(x) => x",
        "(x) => x % 2",
        "(...xs) => xs",
        "(a, b) => a + b",
        "(a, b) => a === b",
        "(a, b) => a - b",
        "() => true",
        "() => undefined",
      ],
      date: ["2020-01-31", "2024-02-29T23:59Z", "2031-12-31"].map((day) => `new Date("${day}")`),
    },
    odd: {
      number: ["NaN", "Infinity", "-Infinity", "-0", "2 ** 53"],
      list: [
        "[NaN, 0, -0]",
        "[undefined, null]",
        "[1, , 3]",
        '"abc"',
        '{0: "a", 1: "b", length: 2}',
        "new Uint8Array([1, 2])",
      ],
      map: [
        "Object.create(null)",
        "Object.create({a: 1})",
        '{[Symbol.for("a")]: 1}',
        'JSON.parse(\'{"__proto__": {"a": 1}}\')',
        "{constructor: 1, length: 2}",
        'new Map([["a", 1]])',
        "/a/g",
        'new Error("a")',
      ],
      string: ['"constructor"', '"__proto__"'],
    },
    setOf: (list) => `new Set(${list})`,
    mapsAreObjects: true,
    skipped: "undefined",
    spread: "...",
    construct: (type) => `new ${type}`,
  },
};
