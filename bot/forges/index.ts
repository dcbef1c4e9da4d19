import { InputError } from "../../policies/index.js";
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
export async function openForge(address: ForgeAddress): Promise<Forge> {
  // Otherwise `fetch` would refuse the header, in a message that quotes it.
  if (/[^!-~]/.test(address.token ?? "")) {
    throw new InputError(`the token for ${address.url} holds a space, a line break or another odd character`);
  }
  return (await clients[address.type]())(address);
}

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
