import { mkdir, mkdtemp, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { installedAnalyzers } from "../../mcp-servers/analyzers/outside/index.js";
import { git } from "../../mcp-servers/repo/index.js";
import { probeSandbox } from "../../mcp-servers/sandbox/probe.js";
import { messageOf } from "../../util/index.js";
import { type Diagnosis, failed, ok, warning } from "./types.js";

export async function checkGit(): Promise<Diagnosis> {
  try {
    return ok("git", (await git(["--version"], { cwd: "." })).trim());
  } catch (error) {
    return failed("git", messageOf(error), "Install git and put it on PATH.");
  }
}

export async function checkHome(home: string): Promise<Diagnosis> {
  try {
    await mkdir(home, { recursive: true, mode: 0o700 });
    await rmdir(await mkdtemp(join(home, "doctor-")));
    return ok("state folder", home);
  } catch (error) {
    return failed("state folder", messageOf(error), "Set PROOFMARK_HOME to a folder that you can write to.");
  }
}

export async function checkSandbox(): Promise<Diagnosis> {
  const { available, detail } = await probeSandbox();
  const advice = "Builds are skipped without it. On Linux, install bubblewrap and allow unprivileged user namespaces.";
  return available ? ok("sandbox", detail) : warning("sandbox", detail, advice);
}

export async function checkAnalyzers(): Promise<Diagnosis> {
  const analyzers = await installedAnalyzers();
  const names = (wanted: boolean) =>
    analyzers.flatMap(({ name, path }) => (Boolean(path) === wanted ? name : [])).join(", ");
  if (!names(false)) return ok("analyzers", names(true));
  const detail = `${names(true) || "none"} found; ${names(false)} not on PATH`;
  return warning("analyzers", detail, "Install those for your languages. The built-in rules run without them.");
}
