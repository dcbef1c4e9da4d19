import type { Finding } from "../../policies/index.js";
import type { Review } from "./types.js";

type Lists = "unconfirmed" | "leads" | "preExisting" | "walkthrough" | "behaviour" | "affects" | "failures" | "notes";
type Checks = "build" | "ranInFull" | "ran" | "cutShort" | "unchecked";

/** What one step of a review established. `conclude` makes the review of all of them. */
export interface Facts extends Partial<Pick<Review, Lists | "intent" | Checks>> {
  /** One with the fingerprint of an earlier step's takes its place. So does a later `behaviour`. */
  findings?: Finding[];
  /** The fingerprints of leads that a trusted model weighed. */
  weighed?: string[];
  /** A file that no step speaks for is unreviewed. */
  files?: Review["coverage"]["files"];
  /** Notes that leave the review complete, but that a person must weigh before the change is approved. */
  doubts?: string[];
  /** What the model says the whole change does. */
  account?: string;
  provenance?: Pick<Review["provenance"], "modelId" | "modelCheck" | "readerHash">;
}
