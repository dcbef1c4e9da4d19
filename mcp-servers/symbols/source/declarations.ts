import type { SgNode } from "@ast-grep/napi";
import type { Shape } from "../languages/index.js";
import type { Definition } from "../types.js";
import { anyLetters } from "./letters.js";
import { type Parameter, parametersOf } from "./parameters.js";
import { Parts, type Range, rangeOf } from "./parts.js";
import { select } from "./select.js";
import type { SourceFile } from "./source-file.js";

const maxSignatureLength = 300;
const partNames = ["type", "value", "parameters", "body", "bases", "receiver"] as const;

/** Without the marks of a quoted key or a Ruby symbol. */
export const nameText = (node: SgNode): string => node.text().replace(/^[:"']|["']$/g, "");

const lastName = anyLetters(/[\w$]+(?=[^\w$]*$)/);

/** `*pkg.Cart[T]` gives `Cart`. */
export const simpleTypeName = (type: string): string =>
  lastName.exec(type.replace(anyLetters(/(?<=\w)\s*[<[(].*/s), ""))?.[0] ?? "";

/** Whether a type has no body of its own, and so names another. */
export const isAlias = (type: Declaration): boolean =>
  !type.body && /\b(type(alias|def)?|using|delegate)\b|^\s*$/.test(type.prefix);

/** Whether other files can name a top-level declaration without help from an export list. */
export const isExported = (declaration: Declaration): boolean =>
  declaration.file.facts.isExported?.(declaration) ?? true;

/** Where constructors are overloaded, they bear the name of their type, or a keyword. */
export const constructorNames = (type = ""): string[] => [type, "constructor"].filter(Boolean);

/** Whether it is something that the change took away. */
export const isLeftover = (declaration: Declaration): boolean => declaration.file.side === "base";

export const isPresent = (declaration: Declaration): boolean => !isLeftover(declaration);

/** A declaration in a parsed file. Its parts are read from the tree when asked for. */
export class Declaration implements Range {
  readonly start: number;
  readonly end: number;
  readonly name: string;
  readonly nameAt: number;
  /** The simple name of the type that it is a member of. */
  readonly owner: string | undefined;
  readonly members: Declaration[] = [];
  readonly #parts: Parts;
  #parameters?: Parameter[];
  #headerEnd?: number;

  constructor(
    readonly file: SourceFile,
    node: SgNode,
    /** The kind of its node. */
    readonly syntax: string,
    readonly shape: Shape,
    nameNode: SgNode | undefined,
    range: Range,
    readonly parent: Declaration | undefined,
    readonly namespace: string,
  ) {
    this.#parts = new Parts(node, shape);
    this.start = range.start;
    this.end = range.end;
    this.nameAt = nameNode ? rangeOf(nameNode).start : range.start;
    const name = nameNode ? nameText(nameNode) : "";
    this.name = shape.kind === "block" ? simpleTypeName(name) : name;
    const [owner] = select(node, shape.owner);
    const inside = parent && parent.shape.kind !== "function" ? parent.name : undefined;
    this.owner = owner ? simpleTypeName(owner.text()) : inside;
  }

  get kind(): Definition["kind"] {
    const { kind } = this.shape;
    if (kind === "block" || kind === "namespace") return "type";
    if (kind !== "variable" && kind !== "field") return kind;
    const constant = /^[A-Z][A-Z\d_]+$/.test(this.name) || this.file.facts.constantMark?.test(this.prefix);
    return constant ? "constant" : this.owner === undefined ? "variable" : "field";
  }

  get qualifiedName(): string {
    const [extended] = this.shape.kind === "block" ? this.written("receiver") : [];
    if (extended) return extended.replace(/<.*/s, "");
    let outer = this.parent;
    while (outer && !outer.name) outer = outer.parent;
    const prefix = outer?.qualifiedName ?? this.owner;
    return prefix ? `${prefix}.${this.name}` : this.name;
  }

  /** No other file can name it. */
  get local(): boolean {
    const { file, parent } = this;
    return !!file.facts.isLocal?.(this) || parent?.shape.kind === "function" || !!parent?.local;
  }

  get isConstructor(): boolean {
    if (this.kind !== "function" || this.owner === undefined) return false;
    const { constructorName, overloads } = this.file.facts;
    return constructorName
      ? this.name === constructorName
      : !!overloads && constructorNames(this.owner).includes(this.name);
  }

  get isEnum(): boolean {
    return /\benum\b/.test(this.prefix);
  }

  get decorators(): string[] {
    return this.prefix.match(anyLetters(/@[\w.]+/g)) ?? [];
  }

  /** It has a decorator that may change what it takes. */
  get isWrapped(): boolean {
    const { plainDecorators } = this.file.facts;
    return !!plainDecorators && !this.decorators.every((one) => plainDecorators.test(one));
  }

  /** The name that its users write. */
  get calledAs(): string {
    return (this.isConstructor && this.owner) || this.name;
  }

  /** Decorators included. */
  get firstLine(): number {
    return Math.min(this.file.lineAt(this.start), this.line - this.prefix.split("\n").length + 1);
  }

  /** What stands before the name: decorators, modifiers, keywords and, in some languages, the type. */
  get prefix(): string {
    const { text, code } = this.file;
    let from = text.lastIndexOf("\n", this.start) + 1;
    if (/[;{}]/.test(code.slice(from, this.start))) from += code.slice(from, this.start).search(/[^;{}]*$/);
    const [decorated] = this.#parts.get("decorated");
    return code.slice(decorated?.start ?? from, this.nameAt);
  }

  part(name: (typeof partNames)[number]): Range[] {
    return this.#parts.get(name);
  }

  /** The texts of a part. */
  written(name: (typeof partNames)[number]): string[] {
    return this.part(name).map(({ start, end }) => this.file.text.slice(start, end));
  }

  detach(): void {
    this.#parts.detach([...partNames, "decorated"]);
  }

  /** Undefined for what has no parameter list, such as a field or most types. */
  get parameters(): Parameter[] | undefined {
    if (this.#parameters) return this.#parameters;
    const [first, last = first] = this.part("parameters");
    if (first && last) this.#parameters = parametersOf(this, { start: first.start, end: last.end });
    else this.#parameters = this.shape.kind === "function" ? [] : this.file.facts.impliedParameters?.(this);
    return this.#parameters;
  }

  /** Where the body starts, or the declaration ends. */
  get headerEnd(): number {
    this.#headerEnd ??= this.part("body")[0]?.start ?? this.end;
    return this.#headerEnd > this.nameAt ? this.#headerEnd : this.end;
  }

  /** The code from the name up to the body. */
  get header(): string {
    return this.file.code.slice(this.nameAt, this.headerEnd);
  }

  /** The code after the header. Empty where there is no body. */
  get body(): string {
    return this.file.code.slice(this.headerEnd, this.end);
  }

  /** The line of the name. */
  get line(): number {
    return this.file.lineAt(this.nameAt);
  }

  get definition(): Definition {
    const { file, name, qualifiedName, kind } = this;
    const from = Math.max(this.start, file.text.lastIndexOf("\n", this.nameAt) + 1);
    const header = file.text.slice(from, Math.min(this.headerEnd, from + 4 * maxSignatureLength));
    const signature = header
      .replace(/\/\*\*.*?(\*\/|$)/gs, "")
      .replace(/\s+/g, " ")
      .replace(/\s*(=>|[:;{,])?\s*$/, "")
      .trim()
      .slice(0, maxSignatureLength);
    return { ...file.spanOf(this), name, qualifiedName, kind, signature };
  }
}
