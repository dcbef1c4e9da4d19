import type { Lang, SgNode } from "@ast-grep/napi";
import type { Definition } from "../types.js";
import type { CheckFacts } from "./check-facts.js";

/**
 * A way from one syntax node to others. Steps are joined by `/`; a step is a field name, a child's kind or `..`.
 * Of alternatives joined by `|`, the first that finds something wins; ways joined by `+` are all taken.
 */
export type Selector = string | ((node: SgNode) => SgNode[]);

/** Where the parts of one kind of declaration are. `name`, `type`, `value`, `parameters` and `body` default to that field. */
export interface Shape {
  /** A `block` adds members to a type declared elsewhere. A function without a name is only a scope. */
  kind: Definition["kind"] | "namespace" | "block";
  name?: Selector;
  /** The declared type, or what a function returns. */
  type?: Selector;
  value?: Selector;
  /** The collection that a loop variable runs over. */
  each?: Selector;
  parameters?: Selector;
  body?: Selector;
  bases?: Selector;
  /** The type that it belongs to, when it stands outside that type's body. */
  owner?: Selector;
  /** The parameter that stands for the object, or the type that an extension function extends. */
  receiver?: Selector;
  /** The node that spans the whole declaration, when that is not the matched node. */
  whole?: Selector;
  /** The node that holds it together with its decorators. */
  decorated?: Selector;
  /** It counts only where this finds something. */
  when?: Selector;
  /** It binds a name for the code inside it, such as a loop variable, and is never part of the outline. */
  binds?: true;
  /** The node lists many declarations, each of which spans only its own entry. */
  list?: true;
}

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
}

/** All that is particular to one language. */
export interface Facts {
  /** The package that holds its grammar, or the name of one that ast-grep has built in. */
  grammar: `@ast-grep/lang-${string}` | `${Lang}`;
  extensions: string[];
  /** Takes a file with another language's extension, if its text shows that it is in this one. */
  claims?: { extension: string; text: RegExp };
  /** Languages of one family can use each other's declarations. */
  family: string;
  declarations: Record<string, Shape>;
  /** Respells syntax that the grammar misreads, leaving every offset where it was. */
  forGrammar?: (text: string) => string;
  comments: string[];
  /** Node kinds that hold literal text and no code. */
  literals: string[];
  /** Readers of import statements, by node kind. Comments are blanked in the text. */
  imports: Record<string, (text: string) => Import[]>;
  /** Finds where code loads a file or package. The first group that matched is its name. */
  loads?: RegExp;
  /** Finds code by which a module or a type gains names that no declaration shows: macros, annotations, reflection. */
  generates?: { inModule?: RegExp; inType?: RegExp };
  /** Members that a type has without declaring them. */
  implicitMembers?: RegExp;
  /** A library can add methods to the repository's types. */
  extensible?: true;
  /** What holds a top-level name: its file, its folder, or a namespace (one for all, when none is declared). */
  modules: "file" | "folder" | "namespace";
  /** What joins an object or a module to its member. Longest first. */
  separators: string[];
  parameterOrder: "type name" | "name type" | "name: type";
  /** Words for the current object or type, and for its parent. */
  self: string[];
  parent: string[];
  /** Names that every file can use without declaring or importing them, parted by spaces. */
  builtins: string;
  /** Whether a library may supply a name that the file's text does not import, as an included header does. */
  maySupply?: (use: { name: string; called: boolean }, text: string) => boolean;
  /** The name of constructors, where they are not named after their type. They are then inherited. */
  constructorName?: string;
  /** Matches the start of an argument that is passed by name. */
  namedArgument?: RegExp;
  /** A bare name can mean a member of the enclosing type. */
  implicitSelf?: true;
  /** Functions of one name can differ in their parameters. */
  overloads?: true;
  /** Members can appear at run time, so a missing one is proved only where the whole type is in view. */
  dynamic?: true;
  /** A type's members can be declared in other files. */
  openTypes?: true;
  /** Present where no conversion lets a number, a text or an object pass for one of the others. */
  argumentTypes?: {
    /** A compiler checks them, so a single argument's type can be trusted. */
    enforced?: true;
    /** Two types with the same members are still two. */
    nominal?: true;
    /** Matches, from its name on, the header of a type that takes no values but its own. */
    exact?: RegExp;
  };
  /** Surplus arguments are ignored. */
  ignoresSurplus?: true;
  /** A variable lives until its function ends, not its block. */
  functionScope?: true;
  /** Names of the namespaces around this one are in view. */
  outerNamespaces?: true;
  /** A top-level type is in a file named after it. */
  typeFiles?: "always" | "mostly";
  /** Calls need no parentheses. */
  bareCalls?: true;
  /** A block after a call is its last argument. */
  trailingBlock?: true;
  checks: CheckFacts;
}

/** `a.b.C` or `a.b.C as D`, as an import of `C` from `a.b`. */
export function importOfPath(path: string, alias?: string): Import {
  const parts = path.split(/\.|::|\\/).filter(Boolean);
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
