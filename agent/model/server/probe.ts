import { z } from "zod";
import { sha256 } from "../../../util/index.js";
import { chosenSettings, defaultContextSize } from "../defaults.js";
import { ModelError, type ModelOptions } from "../types.js";
import { dialects } from "./dialects/index.js";
import { listedModel, type Server } from "./dialects/types.js";
import { type Connection, keyRefusals, modelsPath, passingStatuses, Refusal } from "./http.js";

/** An Ollama without models gives null. */
const listSchema = z.object({ data: z.array(listedModel).nullable() });

/** Finds out what kind of server this is from the pages it has. */
export async function probe(connection: Connection, options: ModelOptions, signal: AbortSignal): Promise<Server> {
  async function page<S extends z.ZodType>(schema: S, path: string, body?: unknown): Promise<z.output<S> | undefined> {
    try {
      return schema.safeParse(await connection.json(path, body, signal)).data;
    } catch (error) {
      // A proxy may refuse pages it does not know in any way, but a key refused for the list is a wrong key.
      const fatal = [...passingStatuses, ...(path === modelsPath ? keyRefusals : [])];
      if (error instanceof Refusal && !fatal.includes(error.status)) return undefined;
      throw error;
    }
  }

  const list = await page(listSchema, modelsPath);
  const listed = list?.data ?? [];
  // A server with no list usually has one model and ignores the name.
  const model = options.name ?? (list ? onlyModel(listed, connection) : "default");
  const entry = listed.find(({ id }) => id === model) ?? (listed.length === 1 ? listed[0] : undefined);
  const wantedSize = options.contextSize ?? defaultContextSize;
  for (const dialect of dialects) {
    const found = await dialect.recognise({ model, entry, wantedSize, page, connection, signal });
    if (!found) continue;
    return {
      id: sha256([connection.root, model, entry?.id, found.metadata]),
      pinned: false,
      engine: dialect.engine,
      dialect,
      model,
      slots: found.slots,
      contextSize: Math.min(found.contextSize ?? wantedSize, options.contextSize ?? Infinity),
      canThink: found.canThink ?? true,
      ...chosenSettings(options),
    };
  }
  throw new Error("The last dialect must accept any server");
}

function onlyModel(listed: { id: string }[], { root, quote }: Connection): string {
  if (listed.length === 1 && listed[0]) return listed[0].id;
  const state = listed.length
    ? `has several models (${quote(listed.map(({ id }) => id).join(", "))})`
    : "lists no model";
  throw new ModelError("unavailable", `the server at ${root} ${state}; name one with --model`);
}
