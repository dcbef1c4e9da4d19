import type { Check } from "../types.js";

export const structuralChecks: Check[] = [];
