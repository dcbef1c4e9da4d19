import { mkdtemp, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { installedAnalyzers } from "../../mcp-servers/analyzers/outside/index.js";
import { git } from "../../mcp-servers/repo/index.js";
import { probeSandbox } from "../../mcp-servers/sandbox/probe.js";
import { capitalised, makePrivateFolder, messageOf } from "../../util/index.js";
import { homeAdvice } from "../session.js";
import { type Diagnosis, failed, ok, warning } from "./types.js";

/** Passes with the detail that `attempt` gives, or fails with its error. */
const required = (name: string, advice: string, attempt: () => Promise<string>): Promise<Diagnosis> =>
  attempt().then(
    (detail) => ok(name, detail),
    (error) => failed(name, messageOf(error), advice),
  );

export const checkGit = () =>
  required("git", "Install git and put it on PATH.", async () => (await git(["--version"], { cwd: "." })).trim());

export const checkHome = (home: string) =>
  required("state folder", `${capitalised(homeAdvice)}.`, async () => {
    await makePrivateFolder(home);
    await rmdir(await mkdtemp(join(home, "doctor-")));
    return home;
  });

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
