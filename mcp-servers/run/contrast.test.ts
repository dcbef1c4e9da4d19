import { expect, test } from "vitest";
import { contrastOf } from "./contrast.js";

const making = (call: string) => ({ ended: "returned", value: "None", changes: {}, calls: [call] }) as any;

test("logging is no difference, but a value that reads like it is", () => {
  expect(contrastOf(making('log.info("a")'), making('log.info("b")'))).toBeUndefined();
  expect(contrastOf(making('set order.status = "warning"'), making('set order.status = "ok"'))).toMatchObject({
    before: 'set order.status = "warning"',
    after: 'sets order.status = "ok"',
  });
});
