import type { Check } from "../types.js";
import { structuralCheck } from "./check.js";

export { structuralRules } from "./load.js";
export { failedExamples } from "./match.js";

export const structuralChecks: Check[] = [structuralCheck];
