import type { Tool as ListedTool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { Tool } from "../../mcp-servers/tool.js";
import { mapValues, singleLine } from "../../util/index.js";
import { boundedText } from "../model/reply.js";
import type { OfferedTool, Tools } from "./types.js";

const longestArgument = 200;
const longestHint = 200;

/** A text may be as long as the tool's own schema allows. One that is left out is empty. */
export function offerOf({ name, offer, input }: Tool): OfferedTool | undefined {
  if (!offer) return undefined;
  const shape = mapValues(offer.sample, (value, key) =>
    typeof value === "number" ? z.int() : boundedText(input.shape[key]?.maxLength ?? longestArgument).default(""),
  );
  return { name, ...offer, shape };
}

/** The required arguments of an operator's tool. They go under `args`, since one could be called `tool`. */
export function operatorOfferOf({ name, description = "", inputSchema }: ListedTool): OfferedTool {
  const typeOf = ({ type, enum: values }: { type?: string; enum?: string[] } = {}): z.ZodType => {
    if (values) return z.literal(values);
    if (type === "integer" || type === "number") return z.int();
    if (type === "array") return z.array(boundedText(longestArgument)).max(10);
    return type === "boolean" ? z.boolean() : boundedText(longestArgument);
  };
  const args = Object.fromEntries(
    (inputSchema.required ?? []).map((key) => [key, typeOf(inputSchema.properties?.[key])]),
  );
  return {
    name,
    sample: { args: mapValues(args, () => "…") },
    shape: { args: z.object(args) },
    hint: singleLine(description, longestHint),
  };
}

/** A model that is not trusted may look, but not run anything. */
export const offeredTo = ({ offered }: Tools, trusted?: boolean): OfferedTool[] =>
  offered.filter(({ trustedOnly }) => trusted || !trustedOnly);
