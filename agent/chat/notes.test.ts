import { expect, test } from "vitest";
import { withdrawnIn } from "./notes.js";

const notes = [1, 2, 3].map((number) => ({
  text: "",
  shown: [],
  finding: { label: `Finding ${number}`, fingerprint: `f${number}` },
}));

test.each([
  ["Withdrawn: 3", ["f3"]],
  ["**Withdrawn:** findings #1, `2` and 3.", ["f1", "f2", "f3"]],
  ["Withdrawn: 3 (see a.ts:2)", ["f3"]],
  ["Withdrawn: none, since finding 2 stands.", []],
])("%s takes back %j", (line, fingerprints) => {
  expect(withdrawnIn(`It is meant.\n${line}`, notes)).toEqual(fingerprints);
});
