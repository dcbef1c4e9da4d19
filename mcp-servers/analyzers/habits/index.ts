import type { Check } from "../types.js";

export const habitChecks: Check[] = [];
