import type { Check } from "../types.js";
import { bareLiterals } from "./bare-literals.js";
import { casing } from "./casing.js";
import { copiedBlocks } from "./copied-blocks.js";
import { duplicateKeys } from "./duplicate-keys.js";
import { helmVariables } from "./helm-variables.js";
import { commentedOutCode, conflictMarkers, debugOutput } from "./leftovers.js";
import { missingCheck, missingCleanup } from "./missing-steps.js";
import { misspellings } from "./misspellings.js";
import { doubledWords, oddSpelling } from "./odd-spelling.js";
import { secrets } from "./secrets.js";
import { staleDocs } from "./stale-docs.js";
import { syntaxErrors } from "./syntax-errors.js";
import { unusedImports } from "./unused-imports.js";
import { unusedParameters } from "./unused-parameters.js";
import { unusedVariables } from "./unused-variables.js";

export const habitChecks: Check[] = [
  secrets,
  conflictMarkers,
  syntaxErrors,
  duplicateKeys,
  helmVariables,
  missingCheck,
  missingCleanup,
  unusedImports,
  unusedVariables,
  unusedParameters,
  copiedBlocks,
  debugOutput,
  commentedOutCode,
  misspellings,
  oddSpelling,
  doubledWords,
  staleDocs,
  casing,
  bareLiterals,
];
