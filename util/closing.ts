/** For `await using`, which then calls `close` at the end of the block, however it ends. */
export const closing = <T extends { close(): unknown } | undefined>(resource: T) =>
  (resource && Object.assign(resource, { [Symbol.asyncDispose]: async () => void (await resource.close()) })) as T &
    (AsyncDisposable | undefined);
