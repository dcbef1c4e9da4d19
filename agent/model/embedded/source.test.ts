import { expect, test } from "vitest";
import { partsOf } from "./source.js";

test.each(["gguf", "GGUF"])("the parts of a split .%s are named like the one given", (ending) => {
  const parts = [1, 2].map((n) => `/models/M-0000${n}-of-00002.${ending}`);
  expect(partsOf(parts[1])).toEqual(parts);
  expect(partsOf(`M.${ending}`)).toEqual([`M.${ending}`]);
});
