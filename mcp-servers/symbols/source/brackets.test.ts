import { expect, it } from "vitest";
import { anglePartner } from "./brackets.js";

it.each([
  ["x = a<(b", -1],
  ["x = a<b[", -1],
  ["x = a<(b)>(c)", 9],
])("finds the end of the type arguments in %s at %i", (code, end) => expect(anglePartner(code, 5)).toBe(end));
