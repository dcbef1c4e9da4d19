import { z } from "zod";
import { bearerKey, keyForm, keyPattern, sameSecret } from "../util/index.js";
import { isLoopback } from "../util/listen.js";
import { GatewayError } from "./errors.js";

/** Each client's key, by its name. */
export const keysSchema = z
  .record(z.string(), z.string().regex(keyPattern, `a key needs ${keyForm}`))
  .refine((keys) => Object.keys(keys).length > 0, 'name at least one client, as in {"bot": "KEY"}')
  .refine((keys) => new Set(Object.values(keys)).size === Object.keys(keys).length, "two clients have the same key");

/** Gives the function that names a request's client or refuses it. */
export function authenticator(keys?: Record<string, string>): (request: Request) => string {
  if (!keys) return localClient;
  return ({ headers }) => {
    const given = bearerKey(headers);
    // Every key is compared, at the same length, so the time taken tells nothing.
    const [client] = Object.entries(keys).filter(([, key]) => sameSecret(given, key));
    if (!client) throw new GatewayError(401, "authentication_error", "the API key is missing or unknown");
    return client[0];
  };
}

/** A web page can reach loopback too, directly or by pointing its own name at it. */
function localClient({ url, headers }: Request): string {
  if (isLoopback(new URL(url).hostname) && !headers.has("origin")) return "local";
  throw new GatewayError(403, "permission_error", "without --keys, only programs on this machine are served");
}
