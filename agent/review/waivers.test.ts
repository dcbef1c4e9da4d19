import { expect, test } from "vitest";
import { deviationOf, type Finding } from "../../policies/index.js";
import { conclude } from "./conclude.js";
import { waiversOf, withWaiver } from "./waivers.js";

const claim = { source: "model", path: "a.py", category: "security", severity: "high", fingerprint: "A" } as Finding;

test.each(["findings", "unconfirmed", "leads"])("an expired deviation for one of the %s gets its note", (list) => {
  const deviations = [{ ...deviationOf(claim, "Meant", "ana"), expires: "2020-01-01" }];
  const given: any = { change: { files: [] }, waivers: waiversOf({ deviations }, []) };
  expect(conclude([{ [list]: [claim] }], given).notes).toEqual([
    "The deviation for model-security in a.py expired on 2020-01-01.",
  ]);
});

test("a deviation holds for those who lack its author's dismissals on that line", () => {
  const dismissals = [];
  let seen = claim;
  for (const category of ["defect", "performance"]) {
    dismissals.push({ fingerprint: seen.fingerprint, category, reason: "Meant", by: "ana" });
    seen = withWaiver(claim, waiversOf({ deviations: [] }, dismissals));
  }
  const deviations = [deviationOf(seen, "Meant", "ana")];
  const waiverOf = (more) => withWaiver({ ...claim, ...more }, waiversOf({ deviations }, [])).waiver?.kind;
  const others = [{}, { fingerprint: "B" }, { category: "defect" }, { severity: "critical" }];
  expect(others.map(waiverOf)).toEqual(["deviation", undefined, undefined, undefined]);
});
