export { createSymbols, isBulk } from "./files.js";
export type { Misfit } from "./languages/facts/calls.js";
export { goModuleCache, goModuleFolder, goOffline, goReplacements, goRequirements } from "./languages/go/libraries.js";
export {
  codeFactsOf,
  type Facts,
  factsOf,
  familyOf,
  languageNames,
  languageOf,
  languages,
  moduleName,
  namesLoadedBy,
  possibleLanguages,
  spacingMatters,
} from "./languages/index.js";
export { holdsMarkup } from "./languages/javascript/checks.js";
export { typings } from "./languages/javascript/extensions.js";
export { isScriptFunction, scriptEndings, typedScript } from "./languages/javascript/index.js";
export { compilerOptions, tsconfigFor } from "./languages/javascript/settings.js";
export { environmentNames, sitePackages } from "./languages/python/libraries.js";
export { modulesImportedIn, packageFile, pythonManifest } from "./languages/python/modules.js";
export { testAttribute as rustTestAttribute } from "./languages/rust/index.js";
export { cargoRegistry } from "./languages/rust/modules.js";
export { findKinds, parse, spanOf } from "./parse.js";
export { endingIn, stemOf } from "./paths.js";
export { isAmbient } from "./resolve/ambient.js";
export { type Holder, holderOf, topLevelNames, variantsOf } from "./resolve/holders.js";
export { declarationsOf, type Meaning, moduleAround, suits } from "./resolve/meaning.js";
export { hasCatchAll, isTranslatedFor, writtenParents } from "./resolve/members.js";
export {
  isNear,
  meaningOf,
  type Occurrence,
  occurrenceAt,
  occurrencesBetween,
  occurrencesIn,
  occurrencesOf,
  searchWord,
  withReceiver,
} from "./resolve/occurrences.js";
export { meaningsOf, sameSymbol } from "./resolve/references.js";
export { Resolver } from "./resolve/resolver.js";
export { isHandWritten, type Leftovers, pathsOf, Workspace } from "./resolve/workspace.js";
export { hasBracketsAfter, type WrittenType, writtenType, writtenTypeOf } from "./resolve/written-types.js";
export { implicitField } from "./source/bindings.js";
export { openerBefore, partner, unpairedBrackets } from "./source/brackets.js";
export {
  constructorNames,
  type Declaration,
  isAlias,
  isExported,
  isLeftover,
  isPresent,
  simpleTypeName,
} from "./source/declarations.js";
export { docStart, documentedParameter, parametersIn } from "./source/docs.js";
export {
  type Call,
  callAfter,
  chainEndingAt,
  hasWord,
  offsetsOf,
  wordOffsets,
} from "./source/expressions.js";
export { anyLetters, memberSign, smallInitial } from "./source/letters.js";
export { itemsOf, kindOf, lineOf } from "./source/nodes.js";
export type { Parameter } from "./source/parameters.js";
export { holds, type Range, rangeOf } from "./source/parts.js";
export type { ImportAt, Load, SourceFile } from "./source/source-file.js";
export {
  blank,
  callLikeKeywords,
  capturesOf,
  headsAbove,
  inCapitals,
  indentOf,
  isDistinctive,
  linesHolding,
  loggerNames,
  looksLikeComment,
  looksLikeImport,
  maxLineLength,
  opensImport,
  quotedBy,
  quotedText,
  sharedWords,
  stringLiteral,
  tokensIn,
  wordsOf,
} from "./source/words.js";
export { symbolTools } from "./tools/index.js";
export type * from "./types.js";
export { askCompiler } from "./typescript/compiler.js";
export { importedBy, isScript, programAround } from "./typescript/index.js";
export type { Diagnostic } from "./typescript/protocol.js";
