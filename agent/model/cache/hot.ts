export interface HotTier {
  get(key: string): Promise<string | undefined>;
  set(key: string, json: string, lifetimeMs: number): Promise<void>;
  clear(): Promise<void>;
  close(): void;
}

export function memoryTier(maxCharacters = 32 * 2 ** 20): HotTier {
  const entries = new Map<string, { json: string; until: number }>();
  let size = 0;
  function remove(key: string) {
    size -= entries.get(key)?.json.length ?? 0;
    entries.delete(key);
  }
  return {
    async get(key) {
      const entry = entries.get(key);
      return entry && entry.until > Date.now() ? entry.json : undefined;
    },
    async set(key, json, lifetimeMs) {
      remove(key);
      entries.set(key, { json, until: Date.now() + lifetimeMs });
      size += json.length;
      // A map iterates oldest first.
      for (const [oldest, { until }] of entries) {
        if (size <= maxCharacters && until > Date.now()) break;
        remove(oldest);
      }
    },
    async clear() {
      entries.clear();
      size = 0;
    },
    close() {},
  };
}
