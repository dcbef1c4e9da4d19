import { posix } from "node:path";
import type { SgNode } from "@ast-grep/napi";
import { LRUCache } from "lru-cache";
import type { Span } from "../../../policies/index.js";
import { countLeading, memoize, spliced } from "../../../util/index.js";
import { type Facts, type Import, languages, loadsIn } from "../languages/index.js";
import { findKinds, parse } from "../parse.js";
import type { Language, Side } from "../types.js";
import type { Declaration } from "./declarations.js";
import { kindOf } from "./nodes.js";
import { holds, type Range, rangeOf, touchesLine } from "./parts.js";
import { detachScopes, readScopes, type Scopes } from "./scopes.js";
import { blank } from "./words.js";

export interface ImportAt extends Import, Range {}

/** A file or package that code loads, as it is written there. */
export interface Load {
  name: string;
  at: number;
}

const wordsIn = memoize((list) => new Set(list.split(/\s+/)));

const maxTreeCharacters = 800_000;

/** The files that have their tree. It is one list for the process, as memory is. */
const withTrees = new LRUCache<string, SourceFile>({
  maxSize: maxTreeCharacters,
  sizeCalculation: ({ text }) => Math.min(text.length + 1000, maxTreeCharacters),
  dispose: (file) => file.detach(),
});

/** One parsed file. All that is derived from the tree is worked out on first use. */
export class SourceFile {
  readonly facts: Facts;
  #root?: SgNode;
  #isDetached = false;
  #nodes?: [string, SgNode][];
  #scopes?: Scopes;
  #named?: Declaration[];
  #nameOffsets?: Set<number>;
  #code?: { code: string; comments: Range[]; literals: Range[] };
  #imports?: { statements: Range[]; names: ImportAt[] };
  #tests?: Range[];
  #lineStarts?: number[];

  /** `lineStarts` is for code that was taken out of another file: where in `text` each line of that file starts. */
  constructor(
    readonly path: string,
    readonly side: Side,
    readonly language: Language,
    readonly text: string,
    lineStarts?: number[],
  ) {
    this.#lineStarts = lineStarts;
    this.facts = languages[language];
  }

  /** The file of this text, parsed. One that was parsed lately, be it for another review, is used again. */
  static open(...given: ConstructorParameters<typeof SourceFile>): SourceFile {
    const [path, side, , text, lineStarts] = given;
    const known = withTrees.get(`${side} ${path}`);
    if (known?.text === text && !lineStarts) return known;
    const file = new SourceFile(...given);
    file.#parse();
    return file;
  }

  /** Only the latest trees are kept, so this may parse the file again. Keep no node for long. */
  get root(): SgNode {
    return this.#root ?? this.#parse();
  }

  get hasTree(): boolean {
    return this.#root !== undefined;
  }

  #parse(): SgNode {
    const root = parse(this.language, this.facts.forGrammar?.(this.text) ?? this.text);
    this.#root = root;
    withTrees.set(`${this.side} ${this.path}`, this);
    return root;
  }

  /** Reads all that is derived from the tree, and lets go of it. */
  detach(): void {
    if (!this.#isDetached) {
      this.#readCode();
      this.#readImports();
      detachScopes(this.scopes, this.facts);
    }
    this.#isDetached = true;
    this.#root = this.#nodes = undefined;
  }

  get scopes(): Scopes {
    this.#scopes ??= readScopes(this);
    return this.#scopes;
  }

  /** The named ones, in source order. */
  get declarations(): Declaration[] {
    this.#named ??= this.scopes.declarations.filter(({ name, shape }) => name && shape.kind !== "block");
    return this.#named;
  }

  get defaultNamespace(): string {
    return this.facts.modules === "folder" ? posix.dirname(this.path) : "";
  }

  /** The text with comments and the insides of literals turned into spaces, so brackets and words in it are real. */
  get code(): string {
    return this.#readCode().code;
  }

  get comments(): Range[] {
    return this.#readCode().comments;
  }

  get literals(): Range[] {
    return this.#readCode().literals;
  }

  get imports(): ImportAt[] {
    return this.#readImports().names;
  }

  get loads(): Load[] {
    return loadsIn(this.language, this.text).flatMap(({ name, at, start }) => {
      const isCode = this.facts.modules === "folder" ? this.inImport(at) : this.code[start]?.trim();
      return isCode ? { name, at } : [];
    });
  }

  /** The imports that bind a name. `*` gives those that bring in every name. */
  importsAs(name: string): ImportAt[] {
    return this.imports.filter(({ local }) => local === name);
  }

  /** The entries of its export lists for one of its own names. */
  exportsOf(name: string): ImportAt[] {
    return this.imports.filter(({ member, module }) => member === name && !module);
  }

  /** Whether this file has an import that another version of it has. */
  hasImport({ local, module }: Import): boolean {
    return this.importsAs(local).some((own) => own.module === module);
  }

  /** Whether an import is the only one of its statement. */
  importsAlone({ start }: ImportAt): boolean {
    return this.imports.filter((each) => each.start === start).length === 1;
  }

  inComment(offset: number): boolean {
    return this.comments.some((range) => holds(range, offset));
  }

  commentsIn(range: Range): Range[] {
    return this.comments.filter(({ start }) => holds(range, start));
  }

  /** The text of a range, with one space for each comment. */
  #withoutComments({ start, end }: Range): string {
    const text = this.text.slice(start, end);
    if (text === this.code.slice(start, end)) return text;
    return spliced(
      text,
      this.commentsIn({ start, end }).map((one) => ({ start: one.start - start, end: one.end - start, text: " " })),
    );
  }

  inImport(offset: number): boolean {
    return this.#readImports().statements.some((range) => holds(range, offset));
  }

  namespaceAt(offset: number): string {
    return this.scopes.namespaces.findLast((range) => holds(range, offset))?.name ?? this.defaultNamespace;
  }

  inTests(offset: number): boolean {
    const { inlineTests } = this.facts;
    if (!inlineTests) return false;
    this.#tests ??= inlineTests.marked(this);
    return inlineTests.namespace.test(this.namespaceAt(offset)) || this.#tests.some((range) => holds(range, offset));
  }

  /** Whether the name of a declaration starts at an offset. */
  declaresAt(offset: number): boolean {
    this.#nameOffsets ??= new Set(this.declarations.map(({ nameAt }) => nameAt));
    return this.#nameOffsets.has(offset);
  }

  /** Whether a name has the look of a function's declaration, be it one that was not read. */
  followsFunctionKeyword(offset: number): boolean {
    const { functionKeyword } = this.facts;
    return !!functionKeyword && /(\w+) $/.exec(this.codeBefore(offset, 10))?.[1] === functionKeyword;
  }

  isBuiltin(name: string): boolean {
    return wordsIn(this.facts.builtins).has(name);
  }

  /** The declarations around an offset, innermost first, with or without a name. */
  around(offset: number): Declaration[] {
    return this.scopes.declarations.filter((declaration) => holds(declaration, offset)).reverse();
  }

  functionsAround(offset: number): Declaration[] {
    return this.around(offset).filter(({ kind }) => kind === "function");
  }

  /** The innermost named function around a line. */
  functionAt(line: number): Declaration | undefined {
    const range = this.rangeOfLine(line);
    return this.scopes.declarations.findLast((at) => at.name && at.shape.kind === "function" && touchesLine(at, range));
  }

  lineAt(offset: number): number {
    return countLeading(this.#starts(), (start) => start <= offset) || 1;
  }

  rangeOfLine(line: number): Range {
    const starts = this.#starts();
    return { start: starts[line - 1] ?? this.text.length, end: (starts[line] ?? this.text.length + 1) - 1 };
  }

  /** The offset at which a line's indent ends. For a blank line, that is its end. */
  startOfLine(line: number): number {
    return this.rangeOfLine(line).start + this.textOfLines(line).search(/\S|$/);
  }

  textOfLines(from: number, to = from): string {
    return this.text.slice(this.rangeOfLine(Math.max(from, 1)).start, this.rangeOfLine(to).end);
  }

  codeOfLines(from: number, to = from): string {
    return this.code.slice(this.rangeOfLine(from).start, this.rangeOfLine(to).end);
  }

  /** The code that ends at an offset: so many characters of it, or its part of the line. */
  codeBefore(at: number, length = at - this.rangeOfLine(this.lineAt(at)).start): string {
    return this.code.slice(Math.max(at - length, 0), at);
  }

  spanOf({ start, end }: Range): Span {
    const lines = { path: this.path, fromLine: this.lineAt(start), toLine: this.lineAt(Math.max(start, end - 1)) };
    return this.side === "base" ? { ...lines, side: "base" } : lines;
  }

  /** The nodes of some kinds that the language's facts name. One walk of the tree finds them all. */
  nodesOf(kinds: string[]): [kind: string, node: SgNode][] {
    const { declarations, comments, literals, imports } = this.facts;
    this.#nodes ??= findKinds(this.root, [
      ...Object.keys({ ...declarations, ...imports }),
      ...comments,
      ...literals,
    ]).map((node) => [kindOf(node), node]);
    return this.#nodes.filter(([kind]) => kinds.includes(kind));
  }

  #starts(): number[] {
    this.#lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), ({ index }) => index + 1)];
    return this.#lineStarts;
  }

  #readCode() {
    if (this.#code) return this.#code;
    const comments: Range[] = [];
    const literals: Range[] = [];
    const pieces: string[] = [];
    let done = 0;
    for (const [kind, node] of this.nodesOf([...this.facts.comments, ...this.facts.literals])) {
      const range = rangeOf(node);
      if (range.start < done || range.start === range.end) continue;
      const isComment = this.facts.comments.includes(kind);
      (isComment ? comments : literals).push(range);
      const text = this.text.slice(range.start, range.end);
      // A whole literal keeps a mark at each end, so that it still counts as an argument.
      const whole = !isComment && kind.endsWith("literal") && text.length > 1;
      pieces.push(this.text.slice(done, range.start), whole ? `"${blank(text.slice(1, -1))}"` : blank(text));
      done = range.end;
    }
    this.#code = { code: [...pieces, this.text.slice(done)].join(""), comments, literals };
    return this.#code;
  }

  #readImports() {
    if (this.#imports) return this.#imports;
    this.#imports = { statements: [], names: [] };
    for (const [kind, node] of this.nodesOf(Object.keys(this.facts.imports))) {
      const range = rangeOf(node);
      const names = this.facts.imports[kind]?.(this.#withoutComments(range)) ?? [];
      this.#imports.names.push(...names.map((name) => ({ ...name, ...range })));
      const declares = node.field("declaration") !== null || names.some(({ unnamed }) => unnamed);
      if ((names.length && !declares) || /import|include/.test(kind)) this.#imports.statements.push(range);
    }
    return this.#imports;
  }
}
