/** How the gateway tells its client whether a reply came from its cache. */
export const cacheHeader = { name: "x-cache", hit: "hit", miss: "miss" } as const;
