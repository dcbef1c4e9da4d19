import { existsSync } from "node:fs";
import { join } from "node:path";
import { findProjects, type Project } from "../../mcp-servers/analyzers/outside/build/projects.js";
import { git, openSnapshotChange, roleOf } from "../../mcp-servers/repo/index.js";
import { languageOf } from "../../mcp-servers/symbols/index.js";
import { InputError, tally } from "../../util/index.js";
import { type CiName, ciNames, ciSystems } from "./choices.js";

export interface Stack {
  root: string;
  /** The commonest first. */
  languages: string[];
  projects: Project[];
  ci?: CiName;
}

export async function detectStack(repo: string): Promise<Stack> {
  const tree = await openSnapshotChange(repo);
  const paths = await tree.head.list().finally(tree.close);
  const { root } = tree;
  if (!root) throw new InputError("a bare repository has no working tree to set up");

  const sources = paths.filter((path) => roleOf(path) === "source");
  const counts = tally(sources.flatMap((path) => languageOf(path) ?? []));
  const hosts = (await git(["remote", "-v"], { cwd: root })).match(/(?<=\/\/|@)[^\s/:@]+/g)?.join() ?? "";
  return {
    root,
    languages: [...counts].sort((a, b) => b[1] - a[1]).map(([language]) => language),
    projects: findProjects(paths, sources),
    ci:
      ciNames.find((name) => existsSync(join(root, ciSystems[name].sign))) ??
      ciNames.find((name) => hosts.includes(name)),
  };
}
