/** JSON values that can be computed again: finished units, first-use checks, judgements. Any entry may be evicted. */
export interface Store {
  get<T>(kind: string, key: string): Promise<T | undefined>;
  put(kind: string, key: string, value: unknown): Promise<void>;
}
