import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createRepo, scratchFolder, writeFiles } from "../../testing/repo.js";

export const reference = (note: string, from_line: number, more: object = {}) => ({
  note,
  path: "price.js",
  side: "right",
  from_line,
  to_line: from_line,
  category: "Code Defect",
  context: "Diff Level",
  ...more,
});

const price = (rate: string) => `export function price(net) {\n  const rate = ${rate};\n  return net * rate;\n}\n`;

/**
 * A repository `acme/shop` with pull requests that each set a wrong rate, and their dataset. As in the real data,
 * the base branch has moved on since they forked, and the clone holds a later fix.
 */
export function shopDataset(count = 1) {
  const folder = scratchFolder();
  const repos = join(folder, "repos");
  writeFiles(repos, { "acme/shop/price.js": price("1.2") });
  const repo = createRepo(join(repos, "acme/shop"));
  const fork = repo.commit(
    { "cart.js": `${"\n".repeat(40)}export const total = () => price(10); // CALLER\n` },
    "Start",
  );
  const source = repo.commit({ "other.js": "// MOVED_ON\n", "AGENTS.md": "MOVED_ON\n" }, "MOVED_ON");
  const entries = Array.from({ length: count }, (_, index) => {
    const number = index + 1;
    repo.git("checkout", "-q", "--detach", fork);
    const target = repo.commit({ "price.js": price(`${number}00`) }, `Raise the rate, take ${number}`);
    repo.git("update-ref", `refs/pull/${number}/head`, target);
    return {
      githubPrUrl: `${pathToFileURL(repo.dir)}/pull/${number}`,
      project_main_language: "JavaScript",
      change_line_count: 2,
      source_commit: source,
      target_commit: target,
      comments: [reference("The rate is far too high.", 2), reference("Name the constant.", 2)],
    };
  });
  repo.git("checkout", "-q", "main");
  repo.commit({ "price.js": price("1.21 /* LATER_FIX */") }, "LATER_FIX");
  const save = (name = "positive", content: unknown = entries) =>
    writeFiles(folder, { [`${name}_samples.json`]: JSON.stringify(content) });
  save();
  return { folder, repos, repo, entries, save, flags: ["--dataset", folder, "--repos", repos] };
}

export const baselineComment = (text: string, line = 2) => ({
  path: "price.js",
  from: line,
  to: line,
  text,
  category: "defect",
  severity: "high",
});

/** A judge that takes any comment about a high rate for the first reference, and all else for wrong. */
export function judgeReply({ messages }: { messages: { content: string }[] }) {
  const asked = messages[1]!.content.split("# Comments to judge")[1]!;
  const verdicts = [...asked.matchAll(/^Comment (\d+) \(.*?\): (.*)$/gm)].map(([, number, text]) => ({
    comment: Number(number),
    reason: "Scripted.",
    rating: /high/.test(text!) ? "serious" : "wrong",
    references: /high/.test(text!) ? [1] : [],
    repeats: 0,
  }));
  return { read: [], search: [], verdicts };
}
