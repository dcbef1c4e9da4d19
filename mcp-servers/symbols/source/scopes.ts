import type { SgNode } from "@ast-grep/napi";
import { identifier } from "../../../util/index.js";
import type { Facts, Shape } from "../languages/index.js";
import { Declaration, nameText } from "./declarations.js";
import { pathSign } from "./letters.js";
import { holds, Parts, type Range, rangeOf } from "./parts.js";
import { select } from "./select.js";
import type { SourceFile } from "./source-file.js";

/** A node that binds names inside a function. Most are never looked at, so nothing is read from it yet. */
export interface Binder extends Range {
  parts: Parts;
  shape: Shape;
  within: Declaration | undefined;
}

export interface Scopes {
  /** In source order. Functions and types without a name are among them. */
  declarations: Declaration[];
  binders: Binder[];
  namespaces: (Range & { name: string })[];
}

const plainName = new RegExp(`^[~#]?${identifier.source}[?!=]?$|^operator\\b`, "u");
const containers = new Set(["function", "type", "block", "namespace"]);

export function readScopes(file: SourceFile): Scopes {
  const shapes = file.facts.declarations;
  const found: Scopes = { declarations: [], binders: [], namespaces: [] };
  const open: Declaration[] = [];
  for (const [syntax, node] of file.nodesOf(Object.keys(shapes))) {
    const shape = shapes[syntax]?.unless?.(node) ?? shapes[syntax];
    if (!shape) continue;
    const own = rangeOf(node);
    while ((open.at(-1)?.end ?? Infinity) <= own.start) open.pop();
    const container = containers.has(shape.kind);
    if (shape.binds || (!container && open.at(-1)?.shape.kind === "function")) {
      found.binders.push({ start: own.start, end: own.end, parts: new Parts(node, shape), shape, within: open.at(-1) });
      continue;
    }
    if (shape.when && !select(node, shape.when).length) continue;
    const names =
      shape.name || shape.kind === "constant" ? select(node, shape.name ?? "name") : node.fieldChildren("name");
    const outer = found.namespaces.findLast((range) => holds(range, own.start));
    if (shape.kind === "namespace") {
      found.namespaces.push(namespaceOf(node, names[0], outer));
      continue;
    }
    const whole = rangeOf(select(node, shape.whole)[0] ?? node);
    const named = names.filter((name) => shape.kind === "block" || plainName.test(nameText(name)));
    for (const name of named.length || !container ? named : [undefined]) {
      // `const f = () => {}` and `typedef struct {} T` are met twice. The inner node says more; the outer spans more.
      const last = found.declarations.at(-1);
      const sameThing = last && holds(last, own.start) && (last.kind === "type" ? shape.kind === "type" : container);
      const twin = sameThing && last.shape.kind !== "function" && last.name === name?.text() ? last : undefined;
      if (twin) {
        found.declarations.pop();
        twin.parent?.members.pop();
        if (open.at(-1) === twin) open.pop();
      }
      const range = twin ?? (shape.list && name ? entryOf(name, node) : whole);
      const namespace = outer?.name ?? file.defaultNamespace;
      const declaration = new Declaration(file, node, syntax, shape, name, range, open.at(-1), namespace);
      found.declarations.push(declaration);
      declaration.parent?.members.push(declaration);
      if (container || shape.hasMembers) open.push(declaration);
    }
  }
  return found;
}

/** Lets go of the tree. */
export function detachScopes({ declarations, binders }: Scopes, { functionScope }: Facts): void {
  for (const declaration of declarations) declaration.detach();
  for (const { parts, shape } of binders) {
    parts.detach(["name", "type", "value", "each", shape.binds || functionScope ? "whole" : "block"]);
  }
}

/** A namespace without a body lasts until the next one. */
function namespaceOf(node: SgNode, nameNode: SgNode | undefined, outer: Scopes["namespaces"][number] | undefined) {
  const name = nameNode?.text().replace(pathSign, ".") ?? "";
  if (node.field("body") === null) return { start: rangeOf(node).start, end: Infinity, name };
  return { ...rangeOf(node), name: [outer?.name, name].filter(Boolean).join(".") };
}

function entryOf(name: SgNode, list: SgNode): Range {
  const parent = name.parent();
  return rangeOf(parent && parent.id() !== list.id() ? parent : name);
}
