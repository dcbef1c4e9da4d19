import { expect, it } from "vitest";
import { readMarker, withMarker } from "./marker.js";

it.each([
  [true, []],
  ["t.py", []],
  [["a.py:f"], ["a.py:f"]],
  [undefined, undefined],
])("reads a mark whose proof is %j", (proof, runs) => {
  const mark = { fingerprint: "f", path: "a.py", category: "defect", source: "model", lines: [] };
  const body = withMarker({ kind: "finding", marks: [{ ...mark, proof }], hunks: [] }, "text");
  expect(readMarker(body)?.marks).toEqual([{ ...mark, proof: runs }]);
});
