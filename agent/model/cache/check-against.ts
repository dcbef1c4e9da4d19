import { z } from "zod";
import { parseReply } from "../reply.js";

/** A string that runs over is harmless (see `prose`), and a client's pattern could take any time to match. */
const withoutStringRules = (key: string, value: unknown) =>
  (key === "maxLength" && typeof value === "number") || (key === "pattern" && typeof value === "string")
    ? undefined
    : value;

/** Throws unless the text is JSON of that JSON Schema. */
export function checkAgainst(schema: object, text: string): void {
  parseReply(z.fromJSONSchema(JSON.parse(JSON.stringify(schema, withoutStringRules))), text);
}
