import type { SgNode } from "@ast-grep/napi";
import type { Snapshot } from "../../../repo/index.js";
import type { Workspace } from "../../resolve/workspace.js";
import type { Declaration } from "../../source/declarations.js";
import type { ImportAt, SourceFile } from "../../source/source-file.js";

/** What the rules and the checks on single files need to know of a language. */
export interface CheckFacts {
  /** The files of `policies/rules/` that are run on it, without their ending. */
  rulePacks: string[];
  /** What a team's rule may call it, besides its name and its extensions. */
  aliases?: string[];
  /** What a file opens with before it holds code. A rule's example may leave it out. */
  opening?: string;
  /** Code can change its meaning when only spaces and line ends change. */
  spacingMatters: boolean;
  /** The faults that no newer syntax can explain: a bracket without a partner, a statement without its semicolon. */
  syntaxFaults: ("bracket" | "semicolon")[];
  /** Undefined where an import binds no single name, or is used without being named. */
  imports: ImportFacts | undefined;
  /** The names of plain local variables, by the kind of node that declares them. Empty where a linter checks them. */
  locals: Record<string, (node: SgNode) => SgNode[]>;
  /** Matches code that can read a local variable without naming it. */
  readsLocals?: RegExp;
  /** Whether a name that a linter finds undefined may be given to the file when it runs. */
  mayBeGiven?(name: string, path: string, head: Snapshot): Promise<boolean>;
  /** Whether a declaration can be used only in its own file, and only by its name. */
  isPrivate: ((declaration: Declaration) => boolean) | undefined;
  /** Finds the text of macros, which can read a variable of the function that uses them. */
  macros?: RegExp;
  /** Why an unused import or variable breaks the build, where it does. */
  refusesUnused?: { import: string; variable: string };
  naming: {
    /** How its users usually write a function's name. */
    functions: "camelCase" | "snake_case";
    /** Whether names of this kind follow one style. All do when this is absent. */
    hasStyle?(declaration: Declaration): boolean;
    /** Public names have a style of their own. */
    byVisibility?: true;
  };
  /** Captures the `name`, and any `type`, of a documented parameter, where that is not written as in Javadoc. */
  parameterTag?: RegExp;
  /** A doc comment opens with the name that it documents. */
  docsOpenWithName?: true;
  /** The kind of node that catches an exception, where a new exception does not keep the caught one by itself. */
  catchClause?: string;
  /** The kind of node that lists keys with their values. Absent where a linter checks the keys. */
  keyedLiteral?: string;
  /** How its web frameworks declare a route. */
  routes: RouteForm[];
  /** A class whose fields are read from the environment: what marks it, their common prefix, and each `name`. */
  settingsClass?: { when: RegExp; prefix: RegExp; field: RegExp };
  /** Finds the mark that gives a field another `name` in JSON. */
  wireName?: RegExp;
}

export interface RouteForm {
  /** `PATH` is a quoted path, and `VERB` a method in any case. */
  pattern: RegExp;
  /** It is a prefix for other routes. */
  open?: true;
  /** It counts only in a file that matches. */
  when?: RegExp;
}

/** What an import can be for besides being named in its file, and what can be wrong with one. */
export interface ImportFacts {
  /** Whether the file itself shows that it may have such a use. */
  usedInFile?(imported: ImportAt, source: SourceFile): boolean;
  /** Whether other files do. It is asked only about an import that looks unused. */
  usedElsewhere?(imported: ImportAt, source: SourceFile, workspace: Workspace): Promise<boolean>;
  /** Where importing runs the module: whether nothing that has an effect would stop being loaded without this import. */
  canGo?(imported: ImportAt, isLoadedAnyway: boolean, source: SourceFile, workspace: Workspace): Promise<boolean>;
  /** Whether people write this form to have a module run. */
  mayBeForEffect?(imported: ImportAt): boolean;
  /** Whether deleting it, and nothing else, would break the file. */
  holdsFileTogether?(imported: ImportAt, staying: ImportAt[], source: SourceFile): boolean;
  /** Importing a name twice breaks the build, and no linter says so. */
  refusesRepeats?: true;
  /** Present where only an import gives a file a name from outside, and no linter says when one is missing. */
  whenRemoved?: {
    /** The signs that follow a name where it is plainly used and not declared. */
    usedBefore: RegExp;
    /** Whether head may have the name in a way that its imports and declarations do not show. */
    maySupply(removed: ImportAt, base: SourceFile, head: SourceFile): boolean;
  };
}

export const ofKind = (node: SgNode | null | undefined, kind: string): SgNode[] =>
  node?.kind() === kind ? [node] : [];

export const statementOf = ({ start, end }: ImportAt, { text }: SourceFile): string => text.slice(start, end);

/** C#'s `private protected` is open to subclasses in any order, and what is `private(set)` can be read from outside. */
export const saysPrivate = (prefix: string): boolean =>
  /\bprivate\b(?!\(set\))/.test(prefix) && !/\bprotected\b/.test(prefix);

/** For languages that write `private`. Lombok and serializers read fields, and a struct keeps them for its layout. */
export const isMarkedPrivate = ({ prefix, file, kind }: Declaration): boolean =>
  saysPrivate(prefix) &&
  !/\bpartial (class|struct|record|interface)\b|^\s*trait /m.test(file.code) &&
  !(kind === "field" && /lombok|Serializ|Json|Gson|@Entity|\bstruct\b/.test(file.text));

/** A line at the top level that decorates, calls, subclasses, sets a member or loads a module for its effect. */
const topLevelEffect =
  /^(@|import\s*["']|[\w$]+[.[]|(for|while|with|try)\b|(?!(export |default |async )*(def|function|from|import|interface|type)\b)\S.*[\w$]\()/m;

/** Whether loading this script has no effect. */
export async function onlyDefines(workspace: Workspace, path: string): Promise<boolean> {
  const module = await workspace.symbols.file(path);
  return !!module && !topLevelEffect.test(module.code);
}
