import type { Span } from "../../../policies/index.js";
import { unique } from "../../../util/index.js";
import type { Binding } from "../source/bindings.js";
import type { Declaration } from "../source/declarations.js";
import type { SourceFile } from "../source/source-file.js";

export interface Module {
  is: "module";
  /** Absent for a package that is only a folder. */
  path?: string;
  /** Where its submodules are. */
  folder?: string;
  /** A module written inside the file. */
  inner?: string;
}

/** What a name or an expression stands for. A type and an object of that type are not told apart. */
export type Meaning =
  | Module
  /** `partial`: a parent type is out of view or answers to any name, so there may be more. */
  | { is: "declared"; declarations: Declaration[]; partial?: boolean }
  | { is: "variable"; binding: Binding }
  | { is: "namespace"; name: string }
  /** An export that the change took away. */
  | { is: "withdrawn"; at: Span }
  /** From a library. A container or pointer may hold something of ours. */
  | { is: "outside"; name?: string; holds?: () => Promise<Meaning>; transparent?: boolean }
  | { is: "unknown" };

/** What the place of a name allows it to be. A `scope` stands before `::`. */
export type Want = "type" | "scope" | "call" | "any";

export const wantsType = (want: Want): boolean => want === "type" || want === "scope";

export const outside: Meaning = { is: "outside" };
export const unknown: Meaning = { is: "unknown" };

export const declared = (declarations: Declaration[], partial?: boolean): Meaning | undefined =>
  declarations.length ? { is: "declared", declarations: unique(declarations), partial } : undefined;

export const declarationsOf = (meaning: Meaning | undefined): Declaration[] =>
  meaning?.is === "declared" ? meaning.declarations : [];

/** The module that an offset of a file is in. */
export const moduleAround = (file: SourceFile, at: number): Module =>
  file.facts.moduleTree?.around(file, at) ?? { is: "module", path: file.path };

export function suits({ kind, file }: Declaration, want: Want): boolean {
  if (wantsType(want)) return kind === "type" || (!!file.facts.dynamic && kind !== "function");
  return want !== "call" || (file.facts.callable?.includes(kind) ?? true);
}
