import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { escapeRegex } from "../../../../util/index.js";
import { type CheckFacts, type ImportFacts, isMarkedPrivate, onlyDefines, statementOf } from "../facts/checks.js";

const importFacts: ImportFacts = {
  usedInFile: ({ local, exported }, { path, text, code }) =>
    exported === true ||
    // An import is what makes such a file a module.
    /\.d\.[cm]?ts$/.test(path) ||
    /\beval\(/.test(code) ||
    (/^(React|h|jsx|Fragment|createElement)$/.test(local) && /<\/|\/>/.test(text)),
  async usedElsewhere({ local }, { text }, { head }) {
    if (!/<\/|\/>/.test(text)) return false;
    const settings = await head.search({ patterns: ["jsxFactory", "jsxFragment", "pragma", "factory"] });
    return settings.some((line) => new RegExp(`[:=]\\s*["']${escapeRegex(local)}["'.]`).test(line.text));
  },
  async canGo(imported, isLoadedAnyway, source, around) {
    const { module } = imported;
    if (isLoadedAnyway || isBuiltin(module) || /^import type\b/.test(statementOf(imported, source))) return true;
    const stem = posix.join(posix.dirname(source.path), module).replace(/\.[cm]?[jt]sx?$/, "");
    const endings = ["ts", "tsx", "js", "jsx", "mjs", "cjs"];
    const paths = endings.flatMap((ending) => [`${stem}.${ending}`, `${stem}/index.${ending}`]);
    return module.startsWith(".") && (await onlyDefines(paths, around)) === true;
  },
  mayBeForEffect: ({ member }) => member === undefined || member === "default",
  // A script's last import is what makes it a module.
  holdsFileTogether: (_, staying, { code }) => !staying.length && !/^export\b/m.test(code),
  whenRemoved: { usedBefore: /[.(]/, maySupply: ({ exported }) => exported === true },
};

export const checks: CheckFacts = {
  rulePacks: ["javascript"],
  spacingMatters: false,
  syntaxFaults: ["bracket"],
  imports: importFacts,
  locals: {},
  isPrivate: isMarkedPrivate,
  // A capital marks a component, or a handler that is named after something else.
  naming: { functions: "camelCase", hasStyle: ({ kind, name }) => kind === "function" && !/^[A-Z]/.test(name) },
  routes: [
    // A client's call looks the same, so the receiver must be named as a server is.
    { pattern: /\b(?:app|server|fastify|\w*router|routes?)\s*\.(?:VERB|all|route)(?:<.*>)?\(\s*PATH/ },
    { pattern: /\b(?:app|server|\w*router)\.use\(\s*PATH/, open: true },
    { pattern: /@VERB\(\s*PATH/ },
    { pattern: /@Controller\(\s*PATH/, open: true },
  ],
};
