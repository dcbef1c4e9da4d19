import { z } from "zod";
import { messageOf, parseJson } from "../../util/index.js";
import { issueText } from "../../util/issues.js";
import { type Model, ModelError, type ModelRequest, type Reply, type ReplySchema } from "./types.js";

/**
 * Asks a question whose reply is JSON. One zod schema gives the type, the decoding grammar and the check.
 * Use strict objects without optional keys, arrays, strings, integers, booleans, literals, enums and unions.
 */
export async function ask<S extends z.ZodType>(
  model: Model,
  schema: S,
  request: Omit<ModelRequest, "schema">,
): Promise<{ answer: z.output<S>; reply: Reply }> {
  const reply = await model.complete({ ...request, schema: replySchema(schema) });
  return { answer: parseReply(schema, reply.text), reply };
}

export function parseReply<S extends z.ZodType>(schema: S, text: string): z.output<S> {
  const value = parseJson(text);
  if (value === undefined) throw new ModelError("malformed", "the model's reply is not JSON");
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0] as z.core.$ZodIssue;
  const cause = issueText({ path, message: message.slice(0, 160) }, "the reply");
  throw new ModelError("malformed", `the model's reply has the wrong form (${cause})`);
}

/** A string that the grammar ends at `maxLength`. A server without grammars may run over, which harms nothing. */
export const boundedText = (maxLength: number) => z.string().meta({ maxLength });

/** A number that the grammar takes from these. A server without grammars may give another. */
export const numberAmong = (values: number[]) => z.int().meta({ enum: values });

/** A JSON Schema without the rules on strings: a client's pattern, for one, could take any time to match. */
export function withoutStringRules<Schema extends object>(schema: Schema): Schema {
  const isRule = (key: string, value: unknown) =>
    (key === "maxLength" && typeof value === "number") || (key === "pattern" && typeof value === "string");
  return JSON.parse(JSON.stringify(schema, (key, value) => (isRule(key, value) ? undefined : value)));
}

/** Why the text is not JSON of that JSON Schema, if it is not. */
export function misfit(schema: object, text: string): string | undefined {
  try {
    parseReply(z.fromJSONSchema(withoutStringRules(schema) as z.core.JSONSchema.BaseSchema), text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export const replySchema = (schema: z.ZodType): ReplySchema => narrow(z.toJSONSchema(schema));

function narrow(json: z.core.JSONSchema.BaseSchema): ReplySchema {
  const inner = (child: unknown) => narrow(child as z.core.JSONSchema.BaseSchema);
  const options = json.anyOf ?? json.oneOf;
  if (options) return { anyOf: options.map(inner) };
  if (json.enum || json.const !== undefined) return { enum: (json.enum ?? [json.const]) as (string | number)[] };
  switch (json.type) {
    case "object": {
      const entries = Object.entries(json.properties ?? {});
      const properties = Object.fromEntries(entries.map(([key, child]) => [key, inner(child)]));
      return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
    }
    case "array":
      return { type: "array", items: inner(json.items), minItems: json.minItems, maxItems: json.maxItems };
    case "string":
      return { type: "string", maxLength: json.maxLength };
    case "integer":
    case "boolean":
      return { type: json.type };
    default:
      throw new Error(`No grammar for the schema ${JSON.stringify(json)}`);
  }
}
