import { Redis } from "ioredis";
import type { HotTier } from "./hot.js";

/** The bot's jobs may live in the same Redis, under other keys. */
const prefix = "proofmark-cache:";

export function redisTier(url: string): HotTier {
  const redis = new Redis(url, {
    lazyConnect: true,
    connectTimeout: 2000,
    commandTimeout: 1000,
    maxRetriesPerRequest: 0,
    disconnectTimeout: 0,
    retryStrategy: () => 500,
  });
  let lastError: Error | undefined;
  redis.on("error", (error) => {
    lastError = error;
  });
  async function send<T>(command: () => Promise<T>): Promise<T> {
    if (redis.status === "reconnecting") throw lastError ?? new Error("Redis closed the connection");
    return command().catch((error) => {
      throw error.name === "MaxRetriesPerRequestError" ? (lastError ?? error) : error;
    });
  }
  return {
    get: async (key) => (await send(() => redis.get(prefix + key))) ?? undefined,
    async set(key, json, lifetimeMs) {
      await send(() => redis.set(prefix + key, json, "PX", Math.max(1, Math.ceil(lifetimeMs))));
    },
    clear: () =>
      send(async () => {
        for await (const keys of redis.scanStream({ match: `${prefix}*`, count: 1000 })) {
          if (keys.length) await redis.unlink(keys);
        }
      }),
    close: () => redis.disconnect(),
  };
}
