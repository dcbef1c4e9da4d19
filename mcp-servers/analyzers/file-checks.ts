import { duplicateImports, missingImports } from "./bindings/broken-imports.js";
import { unusedImports } from "./bindings/unused-imports.js";
import { unusedVariables } from "./bindings/unused-variables.js";
import { casing } from "./habits/casing.js";
import { commentedOutCode } from "./habits/commented-out-code.js";
import { misspellings } from "./habits/misspellings.js";
import { staleDocs } from "./habits/stale-docs.js";
import { lintChecks } from "./lint/check.js";
import { secrets } from "./secrets/check.js";
import { lostCauses } from "./structural/lost-causes.js";
import { conflictMarkers } from "./syntax/conflict-markers.js";
import { duplicateKeys } from "./syntax/duplicate-keys.js";
import { syntaxErrors } from "./syntax/syntax-errors.js";
import type { Check } from "./types.js";

/** The checks that find a fault within one changed file. The linters come first, to run beside the others. */
export const fileChecks: Check[] = [
  ...lintChecks,
  secrets,
  conflictMarkers,
  syntaxErrors,
  duplicateKeys,
  duplicateImports,
  missingImports,
  unusedImports,
  unusedVariables,
  lostCauses,
  commentedOutCode,
  misspellings,
  staleDocs,
  casing,
];
