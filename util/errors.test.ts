import { expect, it } from "vitest";
import { messageOf } from "./errors.js";

it("names the code of an error that has no message", () => {
  expect(messageOf(Object.assign(new AggregateError([]), { code: "ECONNREFUSED" }))).toBe("ECONNREFUSED");
  expect(messageOf(Object.assign(new Error("No room"), { code: "ENOSPC" }))).toBe("No room");
});
