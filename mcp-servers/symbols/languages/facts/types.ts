import type { Resolver } from "../../resolve/resolver.js";
import type { Workspace } from "../../resolve/workspace.js";
import type { Declaration } from "../../source/declarations.js";

/** A type implements an interface by having its methods, and never says so. */
export interface ImplicitInterfaces {
  /** Whether `wanted` is an interface's method, and `method` is what it asks for. */
  asksFor(wanted: Declaration, method: Declaration): boolean;
  /** The types that had all the old methods. `used` when code treats one as the interface. */
  implementers(
    resolver: Resolver,
    contract: Declaration,
    formerly: Declaration[],
  ): Promise<{ type: Declaration; used: boolean }[]>;
}

interface ExtensionFunctions {
  /** Matches the line that declares one. */
  line: RegExp;
  /** The type that a function adds itself to, if any. */
  typeOf(declaration: Declaration): string | undefined;
  /** They add no property to a type's own name. */
  objectsOnly?: true;
}

/** Where a type's members come from, and what its subtypes owe it. */
export interface TypeFacts {
  /** Members that a type has without declaring them. */
  implicitMembers: RegExp | undefined;
  /** Members can appear at run time, so a missing one is proved only where the whole type is in view. */
  dynamic?: true;
  /** Matches the methods by which a type answers to any name. */
  catchAll?: RegExp;
  /** A library can add methods to the repository's types. */
  extensible?: true;
  extensionFunctions?: ExtensionFunctions;
  /** A block can add members and parents to any type, be it a library's. No such member can be overridden. */
  extensionBlocks?: true;
  /** Whether the language, or a parent, may give a type this very member once it is no longer declared. */
  isProvided?(member: Declaration): boolean;
  /** A type's members can be declared in other files, outside any declaration of the type. */
  openTypes?: true;
  /** Where a type can be declared in parts: the declarations that may be the other parts of this one. */
  otherParts?(workspace: Workspace, type: Declaration): Promise<Declaration[]>;
  /** A constructor's parameter can declare a field. */
  promotesParameters?: true;
  /** Other languages of its family see its members under other names. */
  translated?: true;
  /** The field for which a method of this name may be generated. */
  fieldBehind?(method: string): string | undefined;
  /** Types inherit nothing but implement traits, and wrappers pass calls on. `lending` finds a trait that lends another type's members. */
  traits?: { lending: RegExp };

  isInterface?(type: Declaration): boolean;
  implicitInterfaces?: ImplicitInterfaces;
  /** Whether an interface's field has to be supplied, as its methods have. */
  requiresField?(field: Declaration): boolean;
  /** Whether a method outside an interface has to be supplied, although it is not marked `abstract`. */
  isPureVirtual?(member: Declaration): boolean;
  /** Matches what, besides `abstract`, stands before the name of a type that need supply nothing. */
  neverMade?: RegExp;
  /** A class need not say that it is abstract. */
  unmarkedAbstract?: true;
  /** Whether a type's first parent is a class and no interface. By default it may be. */
  extendsClass?(type: Declaration, parent: string): boolean;
  /** A method that replaces a parent's says so, as a rule. */
  marksOverrides: boolean;
  /** Where methods are closed by default: matches what stands before the name of an open one. */
  overridable?: RegExp;
  /** How many parameters a method may have beside the one that it replaces. `more` must be optional. */
  overrideTakes: "same" | "fewer" | "more" | "any";
}

export const saysInterface = ({ prefix }: Declaration): boolean => /\binterface\s+$/.test(prefix);

export const saysExtends = ({ header }: Declaration): boolean => /\bextends\b/.test(header);
