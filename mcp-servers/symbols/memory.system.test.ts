import { expect, test } from "vitest";
import { declarationsOf, Resolver, Workspace } from "./index.js";
import { edited } from "./testing/edited.js";
import { placesOf, shops } from "./testing/shops.js";

test.each(Object.entries(shops))("%s: names resolve alike once the trees are gone", async (_, { files, cart }) => {
  const { change, symbols } = await edited(files);
  for (const path of Object.keys(files)) (await symbols.file(path))?.detach();
  const [path = "", line] = placesOf(files, /\b7\b/)[0]!.split(":");
  const file = (await symbols.file(path))!;
  const { start } = file.rangeOfLine(Number(line));
  const end = start + file.code.slice(start).search(/(?<=total)\b/i);
  const meaning = await new Resolver(new Workspace(change.head, symbols)).meaningAt(file, end, "call");
  expect(declarationsOf(meaning).map((one) => [one.file.path, one.parameters?.at(-1)?.name])).toEqual([
    [cart, expect.stringContaining("tax")],
  ]);
  expect(file.root.text().trim()).toBe(file.text.trim());
});

test("memory stays level while file after file is parsed", async () => {
  const text = "export const total = (a: number[]) => a.map((b) => b + 1);\n".repeat(400);
  const parseSome = async () => {
    const { symbols } = await edited(
      Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`${round} ${n}.ts`, text])),
    );
    await Promise.all(Array.from({ length: 50 }, (_, n) => symbols.file(`${round} ${n}.ts`)));
    return process.memoryUsage.rss() / 2 ** 20;
  };
  let round = 0;
  const sizes: number[] = [];
  for (; round < 6; round++) sizes.push(await parseSome());
  // The trees of three rounds take over 300 MB.
  expect(sizes[5]! - sizes[2]!).toBeLessThan(120);
}, 60_000);
