import { isBuiltin } from "node:module";
import { escapeRegex } from "../../../../util/index.js";
import { type CheckFacts, type ImportFacts, isMarkedPrivate, onlyDefines, statementOf } from "../facts/checks.js";
import { typings } from "./extensions.js";
import { locate } from "./modules.js";

/** Names that a runtime or a test runner can supply without an import. */
const ambient = /^(React|JSX|describe|it|test|expect|assert|vi|jest|(before|after)(Each|All)?|suite|\$|_|\w*Error)$/;

export const holdsMarkup = /<\/|\/>/;

const importFacts: ImportFacts = {
  usedInFile: ({ local, exported }, { path, text, code }) =>
    exported === true ||
    // An import is what makes such a file a module.
    typings.test(path) ||
    /\beval\(/.test(code) ||
    (/^(React|h|jsx|Fragment|createElement)$/.test(local) && holdsMarkup.test(text)),
  async usedElsewhere({ local }, { text }, { snapshot }) {
    if (!holdsMarkup.test(text)) return false;
    const settings = await snapshot.search({ patterns: ["jsxFactory", "jsxFragment", "pragma", "factory"] });
    return settings.some((line) => new RegExp(`[:=]\\s*["']${escapeRegex(local)}["'.]`).test(line.text));
  },
  async canGo(imported, isLoadedAnyway, source, workspace) {
    const { module } = imported;
    if (isLoadedAnyway || isBuiltin(module) || /^import type\b/.test(statementOf(imported, source))) return true;
    const found = module.startsWith(".") ? await locate(workspace, source.path, module) : undefined;
    return found?.is === "module" && !!found.path && !typings.test(found.path) && onlyDefines(workspace, found.path);
  },
  mayBeForEffect: ({ member }) => member === undefined || member === "default",
  // A script's last import is what makes it a module.
  holdsFileTogether: (_, staying, { code }) => !staying.length && !/^export\b/m.test(code),
  whenRemoved: { usedBefore: /[.(]/, maySupply: ({ local, exported }) => exported === true || ambient.test(local) },
};

export const checks: CheckFacts = {
  rulePacks: ["javascript"],
  spacingMatters: false,
  syntaxFaults: ["bracket"],
  imports: importFacts,
  locals: {},
  isPrivate: isMarkedPrivate,
  // A capital marks a component, or a handler that is named after something else.
  naming: { functions: "camelCase", hasStyle: ({ kind, name }) => kind === "function" && !/^\p{Lu}/u.test(name) },
  routes: [
    // A client's call looks the same, so the receiver must be named as a server is.
    { pattern: /\b(?:app|server|fastify|\w*router|routes?)\s*\.(?:VERB|all|route)(?:<.*>)?\(\s*PATH/ },
    { pattern: /\b(?:app|server|\w*router)\.use\(\s*PATH/, open: true },
    { pattern: /@VERB\(\s*PATH/ },
    { pattern: /@Controller\(\s*PATH/, open: true },
  ],
};
