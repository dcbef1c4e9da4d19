import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Diagnostic } from "@astral-sh/ruff-wasm-nodejs";
import { scriptEndings, typedScript } from "../../symbols/index.js";
import { unusedOnPurpose } from "../bindings/unused-on-purpose.js";
import { syntaxCodes, toolNames } from "../outside/programs.js";
import { askNode, type Ending, type Limits, runNode } from "./processes.js";

/** What a linter says of one file. */
export interface Message {
  /** `syntax` for what its parser refuses. */
  code: string;
  text: string;
  /** In order. The fault shows at the last, and the others lead up to it. */
  lines: number[];
  column: number;
  helpUrl?: string;
}

export const faultLine = ({ lines }: Message): number => lines.at(-1) ?? 1;

/** A linter that comes with Proofmark. It runs as a Node process of its own, in a folder of nothing but its input. */
export interface Linter {
  name: "oxlint" | typeof toolNames.ruff;
  /** Matches the ending that tells it how to read a file. */
  files: RegExp;
  /** The name under which it is given a rule's example. */
  exampleFile: string;
  settings(codes: string[]): object;
  run(job: { folder: string; settingsFile: string; files: string[] }, limits: Limits): Promise<Ending>;
  read(output: string): (Message & { file: string })[];
  /** Whether a file that it cannot parse is in a dialect that other tools do read. */
  isDialect(file: { path: string; text: string }, faultyLine: string, paths: string[]): boolean;
}

interface OxlintDiagnostic {
  code?: string;
  message: string;
  filename: string;
  url?: string;
  labels: { span: { line: number; column: number } }[];
}

const oxlintOptions: Record<string, object> = {
  "no-unused-vars": {
    vars: "local",
    args: "none",
    caughtErrors: "none",
    ignoreRestSiblings: true,
    ignoreUsingDeclarations: true,
    varsIgnorePattern: unusedOnPurpose.source,
  },
  // Setting `image.src` or `input.value` to itself has an effect.
  "no-self-assign": { props: false },
};

const oxlint: Linter = {
  name: "oxlint",
  files: new RegExp(`(\\.d)?\\.(${scriptEndings}|vue|svelte)$`),
  exampleFile: "example.tsx",
  settings: (codes) => ({
    plugins: ["typescript", "unicorn", "oxc", "react"],
    categories: { correctness: "off" },
    rules: Object.fromEntries(codes.map((code) => [code, ["error", oxlintOptions[code] ?? []].flat()])),
  }),
  run: ({ folder, settingsFile, files }, limits) =>
    runNode(
      [
        join(dirname(createRequire(import.meta.url).resolve("oxlint/package.json")), "bin/oxlint"),
        ...["--config", settingsFile, "--disable-nested-config", "--no-ignore", "--format=json", ...files],
      ],
      folder,
      limits,
    ),
  read: (output) =>
    JSON.parse(output).diagnostics.map(({ code, message, filename, url, labels }: OxlintDiagnostic) => ({
      file: filename,
      code:
        /^(?:eslint\((.*)\)|(\w+)\((.*)\))$/
          .exec(code ?? "")
          ?.slice(1)
          .filter(Boolean)
          .join("/")
          .replace(/^TS\/.*/, "syntax") ?? "syntax",
      text: message,
      lines: labels.length ? labels.map(({ span }) => span.line).sort((a, b) => a - b) : [1],
      column: labels[0]?.span.column ?? 1,
      helpUrl: url,
    })),
  isDialect: ({ path, text }, faultyLine, paths) =>
    // Flow, a page with front matter, a preprocessor, and the proposals that Babel compiles.
    /@flow\b|^---\n|^\s*(\/\/\s*)?#\s*(if|ifn?def|include|import|target)\b|^\.pragma /m.test(text) ||
    /\|>|::|\bdo \{|#[[{]|^export \w+(,| from )|\bmodule \{|\?\?? throw /.test(faultyLine) ||
    (!typedScript.test(path) && !/\blang=.ts/.test(text) && paths.some((other) => other.endsWith(".flowconfig"))),
};

const ruff: Linter = {
  name: toolNames.ruff,
  files: /\.py$/,
  exampleFile: "example.py",
  settings: (codes) => ({
    "target-version": "py315",
    builtins: [
      // Ruff knows this one in `__init__.py`, but it is not told a file's name.
      "__path__",
      // What gettext, IPython, Databricks, Sphinx, Snakemake and type checkers supply.
      ..."_ ngettext display get_ipython get_config spark dbutils tags snakemake reveal_type".split(" "),
    ],
    lint: { select: codes },
  }),
  // Without this flag, V8 spends seconds optimizing code that has finished in a fifth of one.
  run: (job, limits) => askNode(["--liftoff-only", fileURLToPath(new URL("ruff.cjs", import.meta.url))], job, limits),
  read: (output) =>
    JSON.parse(output).map(({ file, code, message, start_location }: Diagnostic & { file: string }) => ({
      file,
      code: code && code !== syntaxCodes.ruff ? code : "syntax",
      text: message,
      lines: [start_location.row],
      column: start_location.column,
    })),
  // Python 2, which Jython still is, and the commands of a notebook that is kept as a script.
  isDialect: ({ text }, faultyLine) => /^\s*print +["'\w]/m.test(text) || /^\s*(\w+ = )?[%!]\w/.test(faultyLine),
};

export const linters = [oxlint, ruff];

export const linterFor = (path: string): Linter | undefined => linters.find(({ files }) => files.test(path));
