import { type OperatorConfig, operatorDefaults } from "../../../policies/index.js";
import { messageOf, type Store } from "../../../util/index.js";
import { checkPostgresUrl, checkRedisUrl, inBytesAndMs } from "../../store/index.js";
import type { Model } from "../types.js";
import { cachedModel } from "./cached-model.js";
import { durableTier } from "./durable.js";
import { databaseFile, folderParts } from "./folder.js";
import { forgiving } from "./forgiving.js";
import { memoryTier } from "./hot.js";
import { type ResponseCache, responseCache, responseKind } from "./responses.js";

export { FairQueue, QueueFull } from "./fair-queue.js";
export type { ResponseCache, Source } from "./responses.js";

export interface CacheOptions extends Partial<OperatorConfig["cache"]> {
  home: string;
  /** Told when a tier stops working. By default this is a process warning. */
  onWarning?: (message: string) => void;
}

export interface CachePart {
  /** `responses`, a kind in the store, or a folder such as `clones`. */
  name: string;
  entries: number;
  bytes: number;
}

export interface Caches {
  store: Store;
  responses: ResponseCache;
  wrap(model: Model): Model;
  stats(): Promise<CachePart[]>;
  /** Removes the named parts, or all. */
  clear(parts?: string[]): Promise<void>;
  close(): Promise<void>;
}

/** Connects to nothing until it is used. Only `stats` and `clear` report a broken tier; the rest carry on without it. */
export async function openCaches({ home, onWarning = process.emitWarning, ...given }: CacheOptions): Promise<Caches> {
  const { redisUrl, databaseUrl, hotSeconds, ...limits } = { ...operatorDefaults.cache, ...given };
  checkPostgresUrl("cache.databaseUrl", databaseUrl);
  checkRedisUrl("cache.redisUrl", redisUrl);
  const warn = (tier: string) => (error: unknown) => onWarning(`carrying on without ${tier}: ${messageOf(error)}`);
  const hot = redisUrl ? (await import("./redis.js")).redisTier(redisUrl) : memoryTier();
  const durable = durableTier(databaseUrl ?? databaseFile(home), limits);
  const tryHot = forgiving(warn("Redis"));
  const tryDurable = forgiving(warn("the cache database"));
  const { maxAgeMs } = inBytesAndMs(limits);
  const responses = responseCache({ hot, tryHot, hotMs: hotSeconds * 1000, durable, tryDurable, maxAgeMs });
  const folders = folderParts(home);

  return {
    responses,
    wrap: (model) => cachedModel(model, responses),
    store: {
      get: (kind, key) =>
        tryDurable(async () => {
          const entry = await durable.get({ kind, key });
          return entry && JSON.parse(entry.json);
        }),
      async put(kind, key, value) {
        await tryDurable(() =>
          durable.put({ kind, key }, { json: JSON.stringify(value), until: Date.now() + maxAgeMs }),
        );
      },
    },
    stats: async () => [...(await durable.stats()), ...(await folders.stats())],
    async clear(parts) {
      await folders.clear(parts);
      await durable.clear(parts);
      if (!parts || parts.includes(responseKind)) await hot.clear();
    },
    async close() {
      await responses.close();
      hot.close();
      await durable.close();
    },
  };
}
