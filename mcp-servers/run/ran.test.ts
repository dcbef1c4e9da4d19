import { expect, test } from "vitest";
import { joinRuns, maxTestsKept } from "./ran.js";

test("joined runs keep the first and the latest, and do not grow with each push", () => {
  const push = (n: number) => Array.from({ length: maxTestsKept }, (_, i) => `t.py::${n}-${i}`);
  const joined = [1, 2, 3, 4].map(push).reduce((earlier, latest) => joinRuns(earlier, latest));
  expect(joined).toEqual([...push(1), ...push(4)]);
  expect(joinRuns(joined, push(1))).toEqual(joined);
});
