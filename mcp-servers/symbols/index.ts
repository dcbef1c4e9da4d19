export { createSymbols } from "./files.js";
export { type Facts, factsOf, familyOf, languageNames, languageOf, languages } from "./languages/index.js";
export { parse, spanOf } from "./parse.js";
export { isAmbient } from "./resolve/ambient.js";
export { type Holder, holderOf, variantsOf } from "./resolve/holders.js";
export { declarationsOf, type Meaning, suits } from "./resolve/meaning.js";
export { hasCatchAll, writtenParents } from "./resolve/members.js";
export { isExported } from "./resolve/names.js";
export { isNear, meaningOf, moduleName, type Occurrence, occurrencesIn, occurrencesOf } from "./resolve/occurrences.js";
export { meaningsOf, sameSymbol } from "./resolve/references.js";
export { Resolver } from "./resolve/resolver.js";
export {
  distinctLines,
  foldersAbove,
  isHandWritten,
  isLeftover,
  type Leftovers,
  pathsOf,
  Workspace,
} from "./resolve/workspace.js";
export { type WrittenType, writtenType, writtenTypeOf } from "./resolve/written-types.js";
export { documentedParameter, implicitField } from "./source/bindings.js";
export { openerBefore, partner } from "./source/brackets.js";
export { type Declaration, simpleTypeName } from "./source/declarations.js";
export { type Call, callAfter, chainEndingAt, offsetsOf, wordPattern } from "./source/expressions.js";
export type { Parameter } from "./source/parameters.js";
export type { ImportAt, Load, SourceFile } from "./source/source-file.js";
export { isDistinctive, looksLikeComment, looksLikeImport, wordsOf } from "./source/words.js";
export { symbolTools } from "./tools/index.js";
export type * from "./types.js";
export { askCompiler } from "./typescript/compiler.js";
export { programAround } from "./typescript/index.js";
export type { Diagnostic } from "./typescript/protocol.js";
