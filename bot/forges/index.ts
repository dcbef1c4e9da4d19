import type { Forge, ForgeAddress } from "./types.js";

export { ForgeError, refused } from "./http.js";
export * from "./types.js";
export * from "./webhooks.js";

const clients = {
  github: async () => (await import("./github.js")).github,
  gitlab: async () => (await import("./gitlab.js")).gitlab,
  gitea: async () => (await import("./gitea.js")).gitea,
};

/** Sends no request. */
export const openForge = async (address: ForgeAddress): Promise<Forge> => (await clients[address.type]())(address);

/** The same forge, where a write goes ahead only once `allow` has resolved. */
export function guardWrites(forge: Forge, allow: () => Promise<void>): Forge {
  const guarded =
    <Args extends unknown[]>(write: (...args: Args) => Promise<void>) =>
    (...args: Args) =>
      allow().then(() => write(...args));
  return {
    ...forge,
    postReview: guarded(forge.postReview),
    comment: guarded(forge.comment),
    edit: guarded(forge.edit),
    setStatus: guarded(forge.setStatus),
    merge: guarded(forge.merge),
  };
}
