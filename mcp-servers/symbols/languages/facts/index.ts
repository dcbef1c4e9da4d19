import type { CallFacts } from "./calls.js";
import type { CheckFacts } from "./checks.js";
import type { ModuleFacts } from "./modules.js";
import type { NameFacts } from "./names.js";
import type { SyntaxFacts } from "./syntax.js";
import type { TypeFacts } from "./types.js";

/**
 * All that is particular to one language. Other code asks for a fact, and never tests a language's name.
 * A fact is optional only where its absence means "not in this language", and so leads to no wrong finding.
 *
 * The list of languages is loaded before the resolver, so a language's file may import only types from
 * `source-file.ts`, `workspace.ts` and the resolver's classes. It is handed their objects.
 */
export interface Facts extends SyntaxFacts, NameFacts, ModuleFacts, TypeFacts, CallFacts {
  checks: CheckFacts;
}
