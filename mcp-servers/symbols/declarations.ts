import type { SgNode } from "@ast-grep/napi";
import type { Shape } from "./languages/index.js";
import { findKinds } from "./parse.js";
import { select } from "./select.js";
import type { SourceFile } from "./source-file.js";
import type { Definition } from "./types.js";

/** Offsets into a file's text; `end` is excluded. */
export interface Range {
  start: number;
  end: number;
}

export function rangeOf(node: SgNode): Range {
  const { start, end } = node.range();
  return { start: start.index, end: end.index };
}

export const holds = (range: Range, offset: number): boolean => range.start <= offset && offset < range.end;

const maxSignatureLength = 300;
const plainName = /^~?[\p{L}_$#][\p{L}\p{N}_$]*[?!=]?$|^operator\b/u;

/** `*pkg.Cart[T]` gives `Cart`. */
export const simpleTypeName = (type: string): string =>
  /[\p{L}\p{N}_$]+(?=[^\p{L}\p{N}_$]*$)/u.exec(type.replace(/(?<=\w)\s*[<[(].*/s, ""))?.[0] ?? "";

/** A declaration in a parsed file. Its parts are read from the tree when asked for. */
export class Declaration implements Range {
  readonly start: number;
  readonly end: number;
  readonly name: string;
  readonly nameAt: number;
  /** The simple name of the type that it is a member of. */
  readonly owner: string | undefined;
  readonly members: Declaration[] = [];

  constructor(
    readonly file: SourceFile,
    readonly node: SgNode,
    readonly shape: Shape,
    nameNode: SgNode | undefined,
    range: Range,
    readonly parent: Declaration | undefined,
    readonly namespace: string,
  ) {
    this.start = range.start;
    this.end = range.end;
    this.nameAt = nameNode ? rangeOf(nameNode).start : range.start;
    const name = nameNode?.text().replace(/^[:"']|["']$/g, "") ?? "";
    this.name = shape.kind === "block" ? simpleTypeName(name) : name;
    const [owner] = select(node, shape.owner);
    const inside = parent && parent.shape.kind !== "function" ? parent.name : undefined;
    this.owner = owner ? simpleTypeName(owner.text()) : inside;
  }

  get kind(): Definition["kind"] {
    const { kind } = this.shape;
    if (kind === "block" || kind === "namespace") return "type";
    if (kind !== "variable" && kind !== "field") return kind;
    const constant =
      /^[A-Z][A-Z\d_]+$/.test(this.name) || (this.file.language === "csharp" && /\bconst\b/.test(this.prefix));
    return constant ? "constant" : this.owner === undefined ? "variable" : "field";
  }

  get qualifiedName(): string {
    let outer = this.parent;
    while (outer && !outer.name) outer = outer.parent;
    const prefix = outer?.qualifiedName ?? this.owner;
    return prefix ? `${prefix}.${this.name}` : this.name;
  }

  /** Declared inside a function, so no other file can name it. */
  get local(): boolean {
    return this.parent !== undefined && (this.parent.shape.kind === "function" || this.parent.local);
  }

  get isConstructor(): boolean {
    if (this.kind !== "function" || this.owner === undefined) return false;
    const { constructorName, overloads } = this.file.facts;
    return overloads ? [this.owner, "constructor"].includes(this.name) : this.name === constructorName;
  }

  /** What stands before the name: decorators, modifiers, keywords and, in some languages, the type. */
  get prefix(): string {
    const { text, code } = this.file;
    let from = text.lastIndexOf("\n", this.start) + 1;
    if (/[;{}]/.test(code.slice(from, this.start))) from += code.slice(from, this.start).search(/[^;{}]*$/);
    const decorated = this.node.parent();
    if (decorated?.kind() === "decorated_definition") from = rangeOf(decorated).start;
    return code.slice(from, this.nameAt);
  }

  part(name: "type" | "value" | "parameters" | "body" | "bases" | "receiver"): SgNode[] {
    const selector = this.shape[name];
    return selector ? select(this.node, selector) : this.node.fieldChildren(name);
  }

  /** Where the body starts, or the declaration ends. */
  get headerEnd(): number {
    const [body] = this.part("body");
    return body && rangeOf(body).start > this.nameAt ? rangeOf(body).start : this.end;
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
      .replace(/\s+/g, " ")
      .replace(/\s*(=>|[:;{,])?\s*$/, "")
      .trim()
      .slice(0, maxSignatureLength);
    return { ...file.spanOf(this), name, qualifiedName, kind, signature };
  }
}

/** A node that binds names inside a function. Most are never looked at, so nothing is read from it yet. */
export interface Binder extends Range {
  node: SgNode;
  shape: Shape;
  within: Declaration | undefined;
}

export interface Scopes {
  /** In source order. Functions and types without a name are among them. */
  declarations: Declaration[];
  binders: Binder[];
  namespaces: (Range & { name: string })[];
}

export function readScopes(file: SourceFile): Scopes {
  const shapes = file.facts.declarations;
  const found: Scopes = { declarations: [], binders: [], namespaces: [] };
  const open: Declaration[] = [];
  for (const node of findKinds(file.root, Object.keys(shapes))) {
    const shape = shapes[node.kind()];
    if (!shape) continue;
    const own = rangeOf(node);
    while (open.length && (open.at(-1)?.end ?? 0) <= own.start) open.pop();
    const parent = open.at(-1);
    const holdsCode = ["function", "type", "block", "namespace"].includes(shape.kind);
    if (shape.binds || (!holdsCode && parent?.shape.kind === "function")) {
      found.binders.push({ ...own, node, shape, within: parent });
      continue;
    }
    if (shape.when && !select(node, shape.when).length) continue;
    const names = shape.name ? select(node, shape.name) : namesOf(node);
    const outer = found.namespaces.findLast((range) => holds(range, own.start))?.name;
    if (shape.kind === "namespace") {
      const name = [outer, names[0]?.text().replace(/::|\\/g, ".")].filter(Boolean).join(".");
      const lasts = node.field("body") !== null;
      const previous = found.namespaces.at(-1);
      if (!lasts && previous?.end === Infinity) previous.end = own.start;
      found.namespaces.push(
        lasts ? { ...own, name } : { start: own.start, end: Infinity, name: name.slice(outer ? outer.length + 1 : 0) },
      );
      continue;
    }
    const range = rangeOf(select(node, shape.whole)[0] ?? node);
    const named = names.filter(
      (name) => shape.kind === "block" || plainName.test(name.text().replace(/^[:"']|["']$/g, "")),
    );
    for (const name of named.length || !holdsCode ? named : [undefined]) {
      // The members of one list, such as an enum's body, each span their own line.
      const span =
        name && node.kind() === "enum_body"
          ? rangeOf(name.parent()?.is("enum_body") ? name : (name.parent() ?? name))
          : range;
      const declaration = new Declaration(file, node, shape, name, span, parent, outer ?? file.defaultNamespace);
      // `const f = () => {}` and `typedef struct {} T` are met twice: the inner node says more.
      const twin = found.declarations.at(-1);
      const repeats =
        twin &&
        name &&
        twin.name === declaration.name &&
        holds(twin, own.start) &&
        (twin.nameAt === declaration.nameAt || twin.node.kind() === "type_definition");
      const kept = repeats ? new Declaration(file, node, shape, name, twin, twin.parent, twin.namespace) : declaration;
      if (repeats) {
        found.declarations.pop();
        twin.parent?.members.pop();
        if (open.at(-1) === twin) open.pop();
      }
      found.declarations.push(kept);
      kept.parent?.members.push(kept);
      if (holdsCode || isObjectLiteral(kept)) open.push(kept);
    }
  }
  return found;
}

const namesOf = (node: SgNode) =>
  node.kind() === "const_element"
    ? select(node, "name").slice(0, 1)
    : node.fieldChildren("name").filter((name) => name.isNamed());

/** The functions in `const api = { get() {} }` are members of `api`. */
const isObjectLiteral = (declaration: Declaration) =>
  declaration.file.facts.family === "javascript" && declaration.part("value").length > 0;
