import fc from "fast-check";
import { expect, test } from "vitest";
import { pasteReader } from "./pastes.js";
import { requestsIn } from "./requests.js";
import { inertStream, wrappingStream } from "./screen.js";

const review = (target?) => ({ kind: "review", target });
const diff = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,3 @@\n x\n\n-y\n+z\n";

test.each([
  ["Please review my staged changes.", review({ staged: true })],
  ["review this branch", review({})],
  ["review this branch against develop", review({ base: "develop", uncommitted: true })],
  ["review the last commit", review({ commit: "HEAD" })],
  ["/review v1.2..Topic", { kind: "review", word: "v1.2..Topic" }],
  ["/review feature/x", { kind: "review", word: "feature/x" }],
  ["review again", review()],
  ["review my fix.patch", { kind: "review", file: "my fix.patch" }],
  ["can you review https://example.com/a/b/pull/7?", review({ url: "https://example.com/a/b/pull/7" })],
  ["Fix 1, 2 and #3", { kind: "fix", numbers: [1, 2, 3] }],
  ["dismiss 3: it is 2 lines", { kind: "dismiss", numbers: [3], reason: "it is 2 lines" }],
  ["dismiss 3, 2 callers check it", { kind: "dismiss", numbers: [3], reason: "2 callers check it" }],
  ["look only at security", { kind: "focus", category: "security" }],
  ["fix all", { kind: "fix" }],
  ["/focus all", { kind: "focus" }],
  ["/search a b?", { kind: "tool", name: "search", args: { text: "a b?" } }],
  ["/ask fix 1", { kind: "ask", question: "fix 1" }],
])("%s", (text, request) => expect(requestsIn(text)).toEqual([request]));

test.each([
  "why is 2 a problem",
  "fix 1 would break callers, no?",
  "dismiss 2?",
  "review how errors are handled",
  "show me who calls it",
  "/usr/bin is in the path, why?",
])("%s is a question", (question) => expect(requestsIn(question)).toEqual([{ kind: "ask", question }]));

test("a wrong command names its use", () => {
  expect(() => requestsIn("/fix")).toThrow("usage: /fix N");
  expect(() => requestsIn("/fxi 1")).toThrow("there is no /fxi");
});

test("a diff is taken from among words and fences, and words that ask something become a question", () => {
  expect(requestsIn(`Review this diff:\n\`\`\`diff\n${diff}\`\`\`\nthanks`)).toEqual([review({ diff })]);
  expect(requestsIn(`${diff}Is z safe?`)).toEqual([review({ diff }), { kind: "ask", question: "Is z safe?" }]);
  const quoted = diff.replace(/^/gm, "> ");
  expect(requestsIn(quoted)).toEqual([review({ diff: quoted })]);
});

const inChunks = (text: string) =>
  fc.uniqueArray(fc.nat(text.length)).map((cuts) => {
    const ends = [...cuts.sort((a, b) => a - b), text.length];
    return ends.map((end, index) => text.slice(ends[index - 1] ?? 0, end));
  });

test("streamed text is inert wherever it is split", () => {
  const text = "a\x1b[31mb\x1b]0;title\x07c\r\n😀\x9b2Jd\u202ee\x1b";
  fc.assert(
    fc.property(inChunks(text), (chunks) => {
      const written: string[] = [];
      const stream = inertStream((piece) => written.push(Buffer.from(piece).toString()));
      for (const chunk of chunks) stream.write(chunk);
      stream.end();
      expect(written.join("")).toBe("abc\n😀d\ufffde\ufffd");
    }),
    { seed: 1 },
  );
});

test("a marked paste is one paste wherever it is split", () => {
  fc.assert(
    fc.property(inChunks("hi\x1b[200~a\rb\r\n\x03c\x1b[201~\r"), (chunks) => {
      const seen: string[] = [];
      const read = pasteReader((keys) => seen.push("typed" in keys ? keys.typed : `<${keys.pasted}>`));
      for (const chunk of chunks) read(chunk);
      expect(seen.join("")).toBe("hi<a\nb\n\x03c>\r");
    }),
    { seed: 1 },
  );
});

test("streamed text is wrapped at words wherever it is split", () => {
  const text = "It is wrong at m.py:2, twice.\n\n  indented code";
  for (let at = 0; at < text.length; at++) {
    let written = "";
    const stream = wrappingStream((part) => (written += part), 16);
    for (const chunk of [text.slice(0, at), text.slice(at)]) stream.write(chunk);
    stream.end();
    expect(written).toBe("It is wrong at\nm.py:2, twice.\n\n  indented code");
  }
});
