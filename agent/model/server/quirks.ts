import type { Call } from "./dialects/types.js";
import { Refusal } from "./http.js";

/** What one server has shown about itself since it was opened. */
export class Quirks {
  /** Its model thinks although it is told not to. */
  thinksAnyway = false;
  /** Its model closes a block of thoughts at once, and must be asked for them in words. */
  skipsThoughts = false;
  private readonly refused = new Set<string>();

  body(call: Call): Record<string, unknown> {
    const fields = call.server.dialect.body(call);
    if (this.refused.has("max_tokens")) fields.max_completion_tokens = fields.max_tokens;
    for (const field of this.refused) delete fields[field];
    return fields;
  }

  /** Whether the error names a field that can be done without, as it is from now on. */
  learnFrom(error: unknown, sent: Record<string, unknown>, optional: string[]): boolean {
    if (!(error instanceof Refusal) || error.kind === "overflow" || ![400, 422].includes(error.status)) return false;
    const words = new Set(error.detail.toLowerCase().match(/\w+/g));
    const candidates = words.has("max_completion_tokens") ? ["max_tokens", ...optional] : optional;
    const named = candidates.filter((field) => namesOf(field, sent[field]).some((name) => words.has(name)));
    for (const field of named) this.refused.add(field);
    return named.length > 0;
  }
}

/** A refusal may name only a key inside the field, such as `json_schema`. Plain words such as `type` would say nothing. */
const namesOf = (field: string, value: unknown): string[] =>
  value === undefined ? [] : [field, ...Object.keys(Object(value)).filter((key) => key.includes("_"))];
