import type { Occurrence } from "../../resolve/occurrences.js";
import type { Workspace } from "../../resolve/workspace.js";
import type { Declaration } from "../../source/declarations.js";
import type { SourceFile } from "../../source/source-file.js";
import type { Definition } from "../../types.js";

/** Code by which a module or a type gains names that no declaration shows: macros, annotations, reflection. */
interface Generators {
  inModule?: RegExp;
  inType?: RegExp;
  /** Finds the import of a tool that can add any member to the file's types. */
  imported?: RegExp;
  /** Matches what stands before the name of a type that is given a constructor. */
  constructors?: RegExp;
  /** Where generated code is committed as a rule: the line of a `.gitignore` that says it is not. */
  uncommitted?: RegExp;
  /** Whether what the change removed is generated from now on. */
  replaces?(workspace: Workspace, gone: Declaration): Promise<boolean>;
}

/** What a name can stand for, and from where. */
export interface NameFacts {
  /** Words for the current object or type, and for its parent. */
  self: string[];
  parent: string[];
  /** Names that every file can use without declaring or importing them, parted by spaces. */
  builtins: string;
  /** Whether a library may supply a name that the file's text does not import, as an included header does. */
  maySupply?: (use: { name: string; called: boolean }, text: string) => boolean;
  /** Whether another file or the build makes a name global. */
  isGlobal?(workspace: Workspace, file: SourceFile, name: string): Promise<boolean>;
  generates: Generators;
  /** Whether a removed name may still be there, for a reason of the language's own. */
  mayOutlive?(workspace: Workspace, gone: Declaration, use: Occurrence): Promise<boolean>;
  /** Whether a word is no use of its name, going by its line up to it and the code after it. Undefined leaves that to the general rules. */
  onlyMentions?(lead: string, after: string): boolean | undefined;
  /** A bare name can mean a member of the enclosing type. */
  implicitSelf?: true;
  /** A variable lives until its function ends, not its block. */
  functionScope?: true;
  /** Whether no other file can name a declaration, although it stands in no function. */
  isLocal?(declaration: Declaration): boolean;
  /** Whether a member is named without its type. */
  isUnqualified?(member: Declaration): boolean;
  /** Matches what stands before the name of a constant that is not in capitals. */
  constantMark?: RegExp;
  /** What a call can mean, where a field can share its name with a method. */
  callable?: Definition["kind"][];
  /** A function is declared in one file and defined in another. */
  prototypes?: true;
}
