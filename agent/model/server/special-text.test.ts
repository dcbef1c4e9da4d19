import { expect, test } from "vitest";
import { defuse, restore } from "./special-text.js";

const thoughts = "<think> </thinking> <seed:think> </seed:think> [THINK] [/THINK] <|channel> <channel|> <|message|>";
const turns = "<|im_end|> </s> <eos> <turn|> <seed:eos> [/INST] [SYSTEM_PROMPT] [TOOL_RESULTS]";

test.each(`${thoughts} ${turns}`.split(" "))("%s reaches a server as text, and comes back whole", (tag) => {
  expect(defuse(tag)).toBe(`${tag[0]}\u2060${tag.slice(1)}`);
  expect(restore(defuse(tag))).toBe(tag);
});

test("other code is sent as it is", () => {
  const code = "List<S> a = b <| c |> d[INDEX]; <span><svg:path></span>";
  expect(defuse(code)).toBe(code);
});
