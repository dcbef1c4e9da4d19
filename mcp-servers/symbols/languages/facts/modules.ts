import type { Meaning, Module, Want } from "../../resolve/meaning.js";
import type { Workspace } from "../../resolve/workspace.js";
import type { Declaration } from "../../source/declarations.js";
import { pathSign } from "../../source/letters.js";
import type { ImportAt, Load, SourceFile } from "../../source/source-file.js";
import type { Libraries } from "./libraries.js";

export interface Import {
  /** The name that it binds; `*` brings in every name. */
  local: string;
  module: string;
  /** Absent when the module itself is bound. */
  member?: string;
  /** Other files can import the name from this one. */
  exported?: boolean;
  /** An export that takes the place of the module itself. */
  whole?: true;
  /** It exports a value without a name, so its statement is code like any other. */
  unnamed?: true;
}

/** How code loads a file or package by its name. Unless told otherwise, that is a path from the file's folder. */
interface Loads {
  /** The first group that matched is the name. */
  pattern: RegExp;
  /** The build says in which folders it is looked for. */
  searchPath?: true;
  /** Where it is looked for, as paths that may lack their ending. None, when it can come from outside the repository. */
  places?(workspace: Workspace, file: SourceFile, load: Load, from: string): Promise<string[]>;
  /** The file that it loads, where `locate` does not say. */
  target?(workspace: Workspace, file: SourceFile, load: Load): Promise<string | undefined>;
}

/** Modules are nested, and code can name anything by its path from a root. */
interface ModuleTree {
  /** The words for the module itself and those above it. */
  relative: RegExp;
  /** The word for the module above. */
  parent: string;
  around(file: SourceFile, at: number): Module;
  /** The module that the first word of a path stands for. */
  root(workspace: Workspace, from: Module, word: string): Promise<Module | undefined>;
}

/** Statements of their own say what a module exports, under any name. They bind no name in their file. */
interface ExportLists {
  /** Whether a file may export a name in a way that was not read. */
  mayExport(file: SourceFile, name: string): boolean;
  /** Whether a statement exports a value under this name, be it one that is more than a name and so was not read. */
  exportsValue(file: SourceFile, name: string): boolean;
  /** The name of what a file puts in its own place, as its only export. */
  soleExport(workspace: Workspace, path: string): Promise<string | undefined>;
  /** Whether a module with this text is its own default export. */
  isOwnDefault(text: string): boolean;
  /** Whether an import does no harm even if the module lacks its name. */
  isHarmless(file: SourceFile, item: ImportAt): boolean;
}

/** How files reach each other's names. */
export interface ModuleFacts {
  /** What holds a top-level name: its file, its folder, or a namespace (one for all, when none is declared). */
  modules: "file" | "folder" | "namespace";
  /** Readers of import statements, by node kind. Comments are blanked in the text. */
  imports: Record<string, (text: string) => Import[]>;
  /** Matches the name of a file that lists a project's dependencies. */
  manifests: RegExp;
  libraries?: Libraries[];
  loads?: Loads;
  /** Whether other files can name a top-level declaration without help from an export list. By default they can. */
  isExported?(declaration: Declaration): boolean;
  /** Whether only the files of its own folder can name a declaration. */
  staysInFolder?(declaration: Declaration): boolean;

  // Where files or folders are the modules.
  /** The files, without their endings, that are imported by the name of their folder. */
  folderFiles?: string[];
  /** Those of which any can be the root of a package. */
  rootFiles?: string[];

  /** The file or package that an import names. */
  locate?(workspace: Workspace, from: string, specifier: string): Promise<Meaning>;
  /** Matches the path of a file that only describes a module. */
  typings?: RegExp;
  /** The name of the file that stands for its folder, and lists what that exports. */
  packageFile?: string;
  /** An import names a file by its path. */
  importsPaths?: true;
  /** Where a module has others in its folder: the one at a path without its ending. */
  moduleAt?(workspace: Workspace, stem: string): Promise<Module | undefined>;
  moduleTree?: ModuleTree;
  exportLists?: ExportLists;
  /** Where any import can be imported in turn: whether this one is meant to be. */
  meansToExport?(file: SourceFile, item: ImportAt): boolean;
  /** Whether an import that leads to this module may mean a library of the same name. */
  mayBeNamesake?(workspace: Workspace, module: Module): Promise<boolean>;
  /** Whether a module with this text makes a name when it is first asked for. */
  loadsLazily?(text: string, name: string): boolean;

  // Where namespaces are.

  /** Names of the namespaces around this one are in view. */
  outerNamespaces?: true;
  /** A qualified name starts in the namespace in which it stands. */
  relativeNamespaces?: true;
  /** The namespaces that a file sees without importing them. */
  alsoInView?(workspace: Workspace, file: SourceFile, want: Want): Promise<string[]>;
  /** Matches a part of a qualified name that can only be a package's, so that no search is spent on it. */
  packageName?: RegExp;
  /** The offset of the dot at which an import's module goes on into a type; -1 if it does not. */
  typeInImport?(module: string, file: SourceFile): number;
  /** A top-level type is in a file named after it. */
  typeFiles?: "always" | "mostly";
  /** Whether a manifest says that all under a top-level namespace is the project's own. */
  claimsNamespace?(workspace: Workspace, file: SourceFile, top: string): Promise<boolean>;
}

/** `a.b.C` or `a.b.C as D`, as an import of `C` from `a.b`. */
export function importOfPath(path: string, alias?: string): Import {
  const parts = path.split(pathSign).filter(Boolean);
  const member = parts.pop() ?? "";
  const module = parts.join(".");
  return member === "*" ? { local: "*", module } : { local: alias ?? member, module, member };
}

/** Expands `a::{b as c, d::{e, f}}` into one import for each leaf. */
export function importsOfTree(tree: string): Import[] {
  const prefixes = [""];
  const found: Import[] = [];
  for (const [, item = "", end] of `${tree},`.matchAll(/([^{},]*)([{},])/g)) {
    const [path = "", alias] = item.trim().split(/\s+as\s+/);
    const whole = prefixes.at(-1) + path;
    if (end === "{") prefixes.push(whole);
    else if (path) found.push(importOfPath(whole.replace(/::self$/, ""), alias));
    if (end === "}") prefixes.pop();
  }
  return found;
}
