import { InputError } from "../../util/index.js";
import { gitea } from "./gitea.js";
import { github } from "./github.js";
import { gitlab } from "./gitlab.js";
import type { Forge, ForgeAddress } from "./types.js";

export { boundedFetch, ForgeError, ifRefused, refused, retryAtOf } from "./http.js";
export * from "./types.js";

/** By the `type` that settings give. */
export const forgeKinds = { github, gitlab, gitea, forgejo: gitea };
export type ForgeType = keyof typeof forgeKinds;
export const forgeTypes = Object.keys(forgeKinds) as [ForgeType, ...ForgeType[]];

/** Sends no request. */
export function openForge(address: ForgeAddress & { type: ForgeType }): Forge {
  // Otherwise `fetch` would refuse the header, in a message that quotes it.
  if (/[^!-~]/.test(address.token ?? "")) {
    throw new InputError(`the token for ${address.url} holds a space, a line break or another odd character`);
  }
  return forgeKinds[address.type].open(address);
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
