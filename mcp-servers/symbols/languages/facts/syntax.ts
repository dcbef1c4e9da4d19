import type { Lang, SgNode } from "@ast-grep/napi";
import type { Range } from "../../source/parts.js";
import type { SourceFile } from "../../source/source-file.js";
import type { Definition } from "../../types.js";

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
  /** The list, or its two brackets where no node holds it. */
  parameters?: Selector;
  body?: Selector;
  bases?: Selector;
  /** The type that it belongs to, when it stands outside that type's body. */
  owner?: Selector;
  /** The parameter that stands for the object, or the type that a block or an extension function extends. */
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
  /** What is declared inside it is its member, as `get` is in `const api = { get() {} }`. */
  hasMembers?: true;
  /** Where one kind of node serves for several kinds of declaration: the shape of this node, if it is another. */
  unless?(node: SgNode): Shape | undefined;
}

/** Which files are in the language, and how they are read. */
export interface SyntaxFacts {
  /** The package that holds its grammar, or the name of one that ast-grep has built in. */
  grammar: `@ast-grep/lang-${string}` | `${Lang}`;
  extensions: string[];
  /** Takes a file with another language's extension, if its text shows that it is in this one. */
  claims?: { extension: string; text: RegExp };
  /** Languages of one family can use each other's declarations. */
  family: string;
  /** Respells syntax that the grammar misreads, leaving every offset where it was. */
  forGrammar?: (text: string) => string;
  /** By node kind. */
  declarations: Record<string, Shape>;
  /** The word before a function's name. It shows a declaration where the grammar reads none, as in a macro. */
  functionKeyword?: string;
  comments: string[];
  /** Node kinds that hold literal text and no code. */
  literals: string[];
  /** Where strings serve as documentation: what stands before the text of one, and a line of nothing but its quotes. */
  docstrings?: { opening: RegExp; quotes: RegExp };
  /** Where tests stand in the file that they test: the namespaces that hold them, and the items that are marked as tests. */
  inlineTests?: { namespace: RegExp; marked(file: SourceFile): Range[] };
  /** What joins an object or a module to its member. Longest first. */
  separators: string[];
  /** The separators that follow only a namespace or a type. */
  scopeSigns?: string[];
  /** The separator that follows only a type. */
  typeSign?: string;
  /** What the name of every variable starts with. */
  variableSign?: string;
}
