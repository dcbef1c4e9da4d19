import type { Store } from "../../agent/store/index.js";
import { loadPolicy, type Policy } from "../../policies/index.js";
import { underOrganisation } from "../organisation.js";
import type { Visit } from "./visit.js";

export const localGuidelines = ({ shared, repository }: Visit): string =>
  [shared.session.localGuidelines, repository.guidelines].filter(Boolean).join("\n\n");

export async function policyFor(visit: Visit): Promise<Policy> {
  const { change } = await visit.code();
  return underOrganisation(
    await loadPolicy(change.policyFiles, localGuidelines(visit)),
    visit.shared.config.organisation,
  );
}

/** The merge gate accepts no model on trust. */
export const trustsModel = ({ shared, repository }: Visit): boolean =>
  Boolean(shared.session.trustModel && !repository.settings.merge);

/** Stored work is keyed by content, so each repository gets kinds of its own. What is known of a model is shared. */
export function storeFor(repo: string, store: Store, onLookUp: (found: boolean) => void): Store {
  const isShared = (kind: string) => kind === "model-check";
  const own = (kind: string) => (isShared(kind) ? kind : `${repo}:${kind}`);
  return {
    put: (kind, key, value) => store.put(own(kind), key, value),
    async get<T>(kind: string, key: string) {
      const value = await store.get<T>(own(kind), key);
      if (!isShared(kind)) onLookUp(value !== undefined);
      return value;
    },
  };
}
