import { expect, test } from "vitest";
import type { Rewrite } from "../edits/types.js";
import { adviceIn, refuseEvasion } from "./guards.js";

const rewriting = (from: string, to: string) => () =>
  refuseEvasion({ original: [from], patched: [to] } as Rewrite, adviceIn(""));

test("a loop's keyword is no call that a patch could drop, but a method of that name is", () => {
  expect(rewriting("foreach ($rows as $row) save($row);", "while ($row = $rows[$i++]) save($row);")).not.toThrow();
  expect(rewriting("rows.forEach(save);", "rows; save;")).toThrow("it drops the call of forEach");
});
