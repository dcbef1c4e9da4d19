import { z } from "zod";
import { messageOf } from "../../../util/index.js";
import { parseReply } from "../reply.js";

/** A string that runs over is harmless (see `boundedText`), and a client's pattern could take any time to match. */
const withoutStringRules = (key: string, value: unknown) =>
  (key === "maxLength" && typeof value === "number") || (key === "pattern" && typeof value === "string")
    ? undefined
    : value;

/** Why the text is not JSON of that JSON Schema, if it is not. */
export function misfit(schema: object, text: string): string | undefined {
  try {
    parseReply(z.fromJSONSchema(JSON.parse(JSON.stringify(schema, withoutStringRules))), text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
