import { expect, it } from "vitest";
import { tokenSource, tokensSpent } from "./tokens.js";

const letters = { name: "letters", tokenize: (text: string) => [...Buffer.from(text)] };
const exchange = (texts: string[], text: string, usage = {}, stored = false): any => ({
  messages: texts.map((content, index) => ({ role: index % 2 ? "assistant" : "user", content })),
  reply: { text, stored, usage: { promptTokens: 0, cachedTokens: 0, outputTokens: 0, ...usage } },
});

// A message costs 5 tokens besides its text, and the opening of the reply 3.
it("counts a growing transcript once", () => {
  const first = exchange(["abcdefghij"], "xy");
  expect(tokensSpent([first], letters)).toBe(5 + 10 + 3 + 2);
  expect(tokensSpent([first, exchange(["abcdefghij", "xy", "klm"], "z")], letters)).toBe(3 * 5 + 15 + 3 + 1);
});

it("counts a shared opening once, even after another request came between", () => {
  const requests = [exchange(["rules:A"], "1"), exchange(["other"], "2"), exchange(["rules:BB"], "3")];
  expect(tokensSpent(requests, letters)).toBe(16 + (5 + 2 + 3 + 1) + (2 + 2 + 3 + 1));
});

it("charges a reply from a response cache like any other", () => {
  const usage = { promptTokens: 100, outputTokens: 7 };
  expect(tokensSpent([exchange(["abc"], "x", usage)])).toBe(107);
  expect(tokensSpent([exchange(["abc"], "x", { ...usage, cachedTokens: 100 }, true)])).toBe(107);
});

it("charges thoughts, with a tokenizer or without", () => {
  const thought = exchange(["abc"], "x", { promptTokens: 11, outputTokens: 513 });
  thought.reply.thoughtTokens = 512;
  expect([tokensSpent([thought]), tokensSpent([thought], letters)]).toEqual([524, 524]);
  expect(tokenSource([thought])).toMatch(/^estimated/);
});

it("says where its figures come from", () => {
  expect(tokenSource([exchange(["a"], "123456789", { outputTokens: 3 })])).toMatch(/^estimated/);
  expect(tokenSource([exchange(["a"], "123456789", { outputTokens: 9 })])).toMatch(/engine/);
  expect(tokenSource([], letters)).toBe("counted with letters");
});
