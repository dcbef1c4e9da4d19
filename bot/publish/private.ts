import { isFileName } from "../../agent/review/claims/words.js";
import type { Review } from "../../agent/review/index.js";
import { maskSecrets } from "../../mcp-servers/repo/index.js";

/** The ways in which errors name a machine or a place on one. */
const addresses = [
  /\b[a-z][a-z\d+]*:\/\/[^\s"'`)]*[^\s"'`).,;:]/gi,
  /(?<=\b(?:ENOTFOUND|EAI_AGAIN|ECONN[A-Z]+|E[A-Z]+UNREACH|ETIMEDOUT|resolve host:|connect to|Host:|address(?:es)?:) )[^\s,)]*[^\s,).]/g,
  /\b\d{1,3}(?:\.\d{1,3}){3}\b(?::\d+)?/g,
  /\[[\da-f]*:[\da-f]*:[\da-f:.]*\](?::\d+)?/gi,
  /(?<=\b(?:DNS:|cert's CN: |lookup (?=[\w-]+\.)))[^\s,)]*[^\s,).:]/g,
  /(?<=^|[\s"'`(=[])\/[\w.@-]+(?:\/[\w.@+-]*\w)+/g,
];

const nameAndNumber = /(?<![\w./-])([a-z][\w.-]*):\d{2,5}\b(?!:\d)/gi;
const hidden = "(address hidden)";

/** A file with its line looks just like a host with its port. In doubt, it is taken for a host. */
const isFile = (name: string) => isFileName(name) || /\.(xml|gradle|txt)$|^Makefile$/.test(name);

/** For messages about the service's own workings, which anyone who can see the request will read. */
export const withoutAddresses = (text: string): string =>
  addresses
    .reduce((rest, address) => rest.replace(address, hidden), maskSecrets(text))
    .replace(nameAndNumber, (whole, name) => (isFile(name) ? whole : hidden));

/** The review as it may be posted. The audit record has the whole. */
export function forPublic(review: Review): Review {
  const { failures, notes, build, coverage, provenance } = review;
  return {
    ...review,
    failures: failures.map(withoutAddresses),
    notes: notes.map(withoutAddresses),
    build: build && { ...build, detail: build.detail && withoutAddresses(build.detail) },
    coverage: {
      files: coverage.files.map((file) => ({ ...file, reason: file.reason && withoutAddresses(file.reason) })),
    },
    // A model may be named by its file or its server.
    provenance: { ...provenance, model: provenance.model && withoutAddresses(provenance.model.replace(/^\/.*\//, "")) },
  };
}
