import { expect, test } from "vitest";
import { scriptedModel } from "../../../testing/scripted-model.js";
import { Conversation } from "../../conversation/index.js";
import { suggestInputs } from "./index.js";

const open = {
  path: "a.py",
  symbol: "fee",
  reached: false,
  changed: true,
  code: { short: "+pass", long: " check()\n+pass" },
  sample: "fee(user)",
};
const runs = { behaviour: [], findings: [], notes: [], open: [open] };

async function suggested(reply: unknown, trusted: boolean, cutShort?: string, given = runs) {
  const model = scriptedModel(() => reply);
  const requests: any[] = [];
  const call = async (_, request) => ({ data: { reached: requests.push(request) > 0, cutShort } });
  const result = await suggestInputs(given, {
    tools: { call } as any,
    trusted,
    converse: () => new Conversation({ model }),
  });
  return { result, requests, asked: model.requests[0].messages[0].content };
}

test("any model's values are run, however it writes what stand-ins give", async () => {
  const given = ["user.name = 'A, b', user.age = 17", 'db.find(1)["role"] = None', "no answer"];
  const { requests, asked } = await suggested({ calls: [{ call: "fee(user)", given }] }, false);
  const answers = { "user.name": "'A, b'", "user.age": "17", "db.find().role": "None" };
  expect(requests).toEqual([{ path: "a.py", symbol: "fee", free: false, calls: [{ call: "fee(user)", answers }] }]);
  expect(asked).not.toMatch(/setup|check\(\)/);
});

test("a trusted model may add set-up", async () => {
  const { requests, asked } = await suggested({ calls: [{ setup: "user = 1", call: "fee(user)", given: [] }] }, true);
  expect(requests).toMatchObject([{ free: true, calls: [{ setup: "user = 1" }] }]);
  expect(asked).toContain("check()");
});

test("a reply in the wrong form costs only the suggestion", async () => {
  const { result } = await suggested("Try a large number.", false);
  expect(result.notes).toEqual([expect.stringMatching(/^The model suggested no inputs for fee/)]);
});

test("calls that were cut short are told", async () => {
  const { result } = await suggested({ calls: [{ call: "fee(user)", given: [] }] }, false, "no call finished");
  expect(result.notes).toEqual(["Not run: more of the model's calls of fee (no call finished)."]);
});

test("a function that the model is not asked about is cut short", async () => {
  const others = ["a", "b", "c", "d"].map((symbol) => ({ ...open, symbol }));
  const many = { ...runs, open: [{ ...open, reached: true }, ...others] };
  const { result, requests } = await suggested({ calls: [] }, false, undefined, many);
  expect(requests.map(({ symbol }) => symbol)).toEqual(["a", "b", "c", "d"]);
  expect(result.cutShort).toEqual(["a.py:fee"]);
});
