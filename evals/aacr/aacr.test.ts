import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { scratchFolder, writeFiles } from "../../testing/repo.js";
import { shopDataset } from "../testing/dataset.js";
import { findClone, openPull } from "./clones.js";
import { exportComments, importedComments } from "./comment-files.js";
import { loadDataset, select } from "./dataset.js";

const load = (source: string, downloads = scratchFolder()) => loadDataset(source, "positive", downloads);

describe("the dataset", () => {
  it("is downloaded once, and a faulty download is not kept", async () => {
    const { entries } = shopDataset();
    const bodies = ["<html>Sign in</html>", JSON.stringify(entries)];
    const asked: string[] = [];
    const server = createServer((request, response) => response.end(bodies[asked.push(request.url!) - 1]));
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void server.close());
    const [url, downloads] = [`http://127.0.0.1:${(server.address() as any).port}/data`, scratchFolder()];

    await expect(load(url, downloads)).rejects.toThrow(/cannot download .*not valid JSON.*--dataset/);
    for (const _ of [1, 2]) expect(await load(url, downloads)).toMatchObject([{ id: "acme+shop-1", number: 1 }]);
    expect(asked).toEqual(["/data/positive_samples.json", "/data/positive_samples.json"]);
  });

  it("does not take one file for both the accepted and the rejected comments", async () => {
    const { folder, entries } = shopDataset();
    writeFiles(folder, { saved: JSON.stringify(entries) });
    expect(await load(join(folder, "saved"))).toHaveLength(1);
    await expect(loadDataset(join(folder, "saved"), "negative", folder)).rejects.toThrow("the folder with both");
  });

  it("reads the same with a BOM and CRLF, and names what is wrong with it", async () => {
    const { folder, entries, save } = shopDataset();
    writeFiles(folder, { "saved.json": `\ufeff${JSON.stringify(entries, null, 2).replaceAll("\n", "\r\n")}` });
    expect(await load(join(folder, "saved.json"))).toEqual(await load(folder));
    save("positive", [{ ...entries[0], target_commit: "--upload-pack=x" }]);
    await expect(load(folder)).rejects.toThrow(/target_commit: expected a commit hash/);
    await expect(load(join(folder, "none"))).rejects.toThrow(/there is no dataset/);
  });

  it("is selected from by language, repository or list, and a slip is refused", async () => {
    const all = await load(shopDataset(3).folder);
    expect(select(all, { language: ["javascript"], repository: ["Shop"] })).toHaveLength(3);
    expect(select(all, { pulls: ["shop#3", "acme/shop#1"] }).map(({ number }) => number)).toEqual([1, 3]);
    expect(() => select(all, { pulls: ["shop#1", "shop#4"] })).toThrow('no pull request "shop#4"');
  });
});

describe("a pull request", () => {
  it.each([false, true])("is its merge-base change and nothing later (fetched: %s)", async (fetch) => {
    const { folder, repos } = shopDataset();
    const [pull] = await load(folder);
    const change = await openPull({ ...pull!, clones: { folder: fetch ? scratchFolder() : repos, fetch } });
    onTestFinished(() => change.close());
    expect(change.files.map(({ path }) => path)).toEqual(["price.js"]);
    expect([change.title, change.description, change.root]).toEqual(["Raise the rate, take 1", "", undefined]);
    for (const snapshot of [change.base, change.head, change.policyFiles]) {
      expect(await snapshot.search({ patterns: ["LATER_FIX", "MOVED_ON"] })).toEqual([]);
    }
  });

  it("opens in a clone that lacks a blob it does not touch", async () => {
    const { folder, repos, repo } = shopDataset();
    const blob = repo.git("rev-parse", "HEAD:cart.js").trim();
    writeFiles(repo.dir, { [`.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`]: null });
    const change = await openPull({ ...(await load(folder))[0]!, clones: { folder: repos, fetch: false } });
    onTestFinished(() => change.close());
    expect(await change.head.read("price.js")).toContain("rate = 100");
  });

  it.each(["acme/shop/HEAD", "acme+shop/.git/HEAD", "shop/HEAD", "shop.git/HEAD"])("finds its clone at %s", (path) => {
    const folder = scratchFolder();
    writeFiles(folder, { [path]: "" });
    expect(findClone(folder, "acme/shop")).toBe(join(folder, path.replace(/(\/\.git)?\/HEAD/, "")));
  });
});

it("exports comments and reads them back, whatever their text holds", async () => {
  const cases = await load(shopDataset(2).folder);
  const at = { path: "price.js", fromLine: 2, toLine: 3, side: "base" };
  const comments = [
    { at, text: "Use List<T>\nhere, not </note><notesplit />" },
    { text: "Nowhere" },
    { text: "Guess", unconfirmed: true },
  ];
  const folder = scratchFolder();
  await exportComments({ cases, results: new Map([["acme+shop-1", { comments }]]) } as any, folder);
  expect(readFileSync(join(folder, "comments_shop_1.txt"), "utf8")).toMatch(
    /^<path>price.js<\/path>\n<side>left<\/side>\n<from>2<\/from>\n<to>3<\/to>\n<note>Use/,
  );
  const tool = await importedComments(folder, cases);
  expect(await tool.review({ id: "acme+shop-1" } as any)).toEqual({
    comments: [{ at, text: "Use List<T>\nhere, not < /note>< notesplit />" }, { text: "Nowhere" }],
    failures: [],
  });
  expect((await tool.review({ id: "acme+shop-2" } as any)).failures).toHaveLength(1);
});

it("refuses imported comments that list a pull request twice", async () => {
  const { folder, entries } = shopDataset();
  writeFiles(folder, { "tool.json": JSON.stringify([entries[0], entries[0]]) });
  await expect(importedComments(join(folder, "tool.json"), await load(folder))).rejects.toThrow(/lists .* twice/);
});
