import { modelCheckKind } from "../../agent/review/index.js";
import { loadPolicy, type Policy } from "../../policies/index.js";
import { type Store, sha256 } from "../../util/index.js";
import { underOrganisation } from "../organisation.js";
import type { Repository } from "../repositories.js";
import type { Shared, Visit } from "./visit.js";

const localGuidelines = ({ session }: Shared, { guidelines }: Repository): string =>
  [session.localGuidelines, guidelines].filter(Boolean).join("\n\n");

/** Of the settings that a review reads. The others change only how it is shown, which needs no new one. */
export const reviewSettingsHash = (shared: Shared, repository: Repository): string =>
  sha256([
    shared.config.organisation,
    localGuidelines(shared, repository),
    trustsModel(shared, repository),
    repository.settings.run,
  ]);

export async function policyFor(visit: Visit): Promise<Policy> {
  const { change } = await visit.code();
  return underOrganisation(
    await loadPolicy(change.policyFiles, localGuidelines(visit.shared, visit.repository)),
    visit.shared.config.organisation,
  );
}

/** The merge gate accepts no model on trust. */
export const trustsModel = ({ session }: Shared, { settings }: Repository): boolean =>
  Boolean(session.trustModel && !settings.merge);

/** Stored work is keyed by content, so each repository gets kinds of its own. What is known of a model is shared. */
export function storeFor(repo: string, store: Store, onLookUp: (found: boolean) => void): Store {
  const isShared = (kind: string) => kind === modelCheckKind;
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
