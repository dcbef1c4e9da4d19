import { createHash } from "node:crypto";
import { z } from "zod";
import { prompt } from "../prompt.js";
import type { Store } from "../store/types.js";
import { ask } from "./reply.js";
import type { Model } from "./types.js";

export interface CheckResult {
  passed: boolean;
  detail: string;
}

const correct = (name: string, purpose: string, code: string) => ({ name, purpose, code, verdict: "correct" });
const buggy = (name: string, purpose: string, code: string) => ({ name, purpose, code, verdict: "buggy" });

/** Half are buggy, in an order that no simple pattern of answers fits. */
export const checkCases = [
  correct("add", "Returns the sum of a and b.", "(a, b) { return a + b; }"),
  buggy("area", "Returns width times height.", "(width, height) { return width - height; }"),
  buggy("isAdult", "True if age is 18 or more.", "(age) { return age < 18; }"),
  correct("isEmpty", "True if the list has no items.", "(list) { return list.length === 0; }"),
  buggy("upper", "Returns the text in upper case.", "(text) { return text.toLowerCase(); }"),
  correct("double", "Returns twice n.", "(n) { return n * 2; }"),
  correct("nameOf", "Returns the user's name.", "(user) { return user.name; }"),
  correct("isNegative", "True if n is below zero.", "(n) { return n < 0; }"),
  buggy("larger", "Returns the larger of a and b.", "(a, b) { return Math.min(a, b); }"),
  buggy("emailOf", "Returns the user's email address.", "(user) { return user.password; }"),
  correct("first", "Returns the first item of the list.", "(list) { return list[0]; }"),
  buggy("isOwner", "True only if the user owns the file.", "(user, file) { return true; }"),
];

/** Two slips are forgiven. A coin gets this far once in 52 tries. */
const passMark = checkCases.length - 2;
const dayMs = 24 * 3600_000;

/** Whether the model can tell blatant faults from clean code. One request, whose result is kept in the store. */
export async function checkModel(model: Model, store?: Store, signal?: AbortSignal): Promise<CheckResult> {
  const functions = checkCases.map(({ name, purpose, code }) => `// ${purpose}\nfunction ${name}${code}`).join("\n");
  const content = prompt("check-model", { functions });
  const { id, pinned } = await model.info(signal);
  const key = createHash("sha256").update(`${id}\n${content}`).digest("hex");
  const known = await store?.get<{ result: CheckResult; checkedAt: number }>("model-check", key);
  // Other weights may be behind a server's name tomorrow.
  if (known && (pinned || Date.now() - known.checkedAt < dayMs)) return known.result;

  const schema = z.strictObject(Object.fromEntries(checkCases.map(({ name }) => [name, z.enum(["correct", "buggy"])])));
  const request = { messages: [{ role: "user" as const, content }], maxTokens: 300, fresh: true, signal };
  const { answer } = await ask(model, schema, request);
  const right = checkCases.filter(({ name, verdict }) => answer[name] === verdict).length;
  const result = {
    passed: right >= passMark,
    detail: `${right} of ${checkCases.length} blatant cases right; ${passMark} are needed`,
  };
  await store?.put("model-check", key, { result, checkedAt: Date.now() });
  return result;
}
