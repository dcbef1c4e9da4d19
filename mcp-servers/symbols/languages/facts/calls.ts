import type { Occurrence } from "../../resolve/occurrences.js";
import type { Resolver } from "../../resolve/resolver.js";
import type { Declaration } from "../../source/declarations.js";
import type { Call, Step } from "../../source/expressions.js";
import type { Parameter } from "../../source/parameters.js";
import type { SourceFile } from "../../source/source-file.js";

/** Why a call does not fit some parameters. */
export type Misfit =
  | { is: "missing"; parameter: Parameter }
  | { is: "surplus"; takes: number }
  | { is: "unknown name" | "misplaced"; name: string };

/** The parameter that stands for the object. */
interface ObjectParameter {
  /** Whether the first one does. `head` lacks its default value. Absent where it stands outside the list. */
  matches?(head: string, declaration: Declaration): boolean;
  /** Whether a call on this receiver passes the object as an argument. `either`: it may be a type or an object. */
  isPassed?(receiver: Step | undefined, declaration: Declaration): boolean | "either";
  /** The same, where the spelling of the receiver does not tell. */
  isCalledOnType?(resolver: Resolver, site: Occurrence): Promise<boolean>;
}

/** Present where no conversion lets a number, a text or an object pass for one of the others. */
interface ArgumentTypes {
  /** A compiler checks them, so a single argument's type can be trusted. */
  enforced?: true;
  /** Two types with the same members are still two. */
  nominal?: true;
  /** Matches, from its name on, the header of a type that takes no values but its own. */
  exact?: RegExp;
}

/** Calls need no parentheses. */
interface BareCalls {
  /** Finds the names in code. */
  word: RegExp;
  /** Matches the code after a word that is only the start of a name. */
  goesOn: RegExp;
  isMethodName(site: Occurrence): boolean;
  /** Where the arguments that may start at an offset end. Undefined if the name before it is not called. */
  argumentsEnd(file: SourceFile, start: number): number | undefined;
}

/** How parameters and calls are written, and which calls a function takes. */
export interface CallFacts {
  parameterOrder: "type name" | "name type" | "name: type";
  objectParameter?: ObjectParameter;
  /** Corrects what the general reader made of the `head` at an offset. Undefined for what is no parameter. */
  amendParameter?(read: Parameter, head: string, at: number, declaration: Declaration): Parameter | undefined;
  /** Corrects what shows only in the whole list. */
  amendParameters?(parameters: Parameter[]): void;
  /** Whether a function may take other calls than its parameters show. */
  hidesParameters(declaration: Declaration): boolean;
  /** Present where a decorator can change what a function takes. Matches those that do not. */
  plainDecorators?: RegExp;
  /** Functions of one name can differ in their parameters. */
  overloads?: true;

  /** Whether a call can pass more arguments than it shows, or its brackets hold something else. `text` is their code. */
  hidesArguments(text: string, call: Call, site: Occurrence): boolean;
  /** Matches the start of an argument that is passed by name. */
  namedArgument?: RegExp;
  /** Takes the place of the general rule, by which arguments go by their position, or by name in any order. */
  misfit?(parameters: Parameter[], call: Call, site: Occurrence): Misfit | undefined;
  /** Named arguments fill one plain parameter, if the function takes none by name. */
  foldsNamedArguments?: true;
  argumentTypes?: ArgumentTypes;
  /** Surplus arguments are ignored. */
  ignoresSurplus?: true;
  /** Matches code that reads a function's arguments without naming them. */
  readsAllArguments?: RegExp;
  /** Any argument may be left out, unless a doc comment says otherwise. */
  ignoresMissing?: true;
  bareCalls?: BareCalls;
  /** A block after a call is its last argument, unless the code before it shows it to be the body of something. */
  trailingBlock?: { unlessAfter: RegExp };
  /** Type arguments stand in square brackets. */
  squareTypeArguments?: true;
  /** The element `<Name>` calls that function. */
  elementsCall?: true;
  /** Whether all that a call without a receiver can mean is in its type, package or module. */
  seesAllCallees?(site: Occurrence): boolean;

  /** The name of constructors, where they are not named after their type. They are then inherited. */
  constructorName?: string;
  /** The parameters of the constructor that a type is given for its fields, if any. */
  impliedParameters?(type: Declaration): Parameter[] | undefined;
  /** How a call of a type's name is known to run a constructor. Without this, such calls in new code are not judged. */
  constructs?: "new" | "bare";
  /** Whether a call may run a constructor that the type does not declare. */
  hidesConstructors?(type: Declaration, call: Call): boolean;
  /** What stands between a type's name and its constructor's arguments, given the code after the name. */
  constructsAfter?(after: string, site: Occurrence): string | undefined;
  /** The words by which a constructor is called without the name of its type. */
  constructorWords?: string[];
}

export const startsWithThis = (head: string): boolean => /^this\b/.test(head);

/** For a fact that a language has no case of. */
export const never = (): boolean => false;
