import { existsSync, statSync } from "node:fs";
import { mkdtemp, rename, rm, utimes } from "node:fs/promises";
import { join } from "node:path";
import { cacheFolder } from "../agent/model/cache/folder.js";
import { pruneFolder, type SizeAndAge } from "../agent/store/index.js";
import { type Change, git, openChange } from "../mcp-servers/repo/index.js";
import { makePrivateFolder, messageOf, sha256 } from "../util/index.js";
import { type Forge, ForgeError, type PullRequest, type Remote } from "./forges/index.js";

const clonesIn = (home: string) => join(cacheFolder(home), "clones");

/** A folder that is in use is touched this often, which tells other processes to leave it. */
const touchEveryMs = 60_000;

export function keepInUse(folder: string): () => void {
  const touch = () => utimes(folder, new Date(), new Date()).catch(() => {});
  touch();
  const timer = setInterval(touch, touchEveryMs).unref();
  return () => clearInterval(timer);
}

export const isInUse = (folder: string): boolean =>
  Date.now() - (statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0) < 5 * touchEveryMs;

export const pruneClones = (home: string, limits: SizeAndAge) => pruneFolder(clonesIn(home), limits, isInUse);

export interface Checkout {
  change: Change;
  /** The tip of the target branch. */
  tip: string;
  /** The bare repository that holds both. */
  clone: string;
}

/** Fetches the request and its target into the repository's bare clone. The caller closes the change. */
export async function checkOut(home: string, forge: Forge, pull: PullRequest, signal?: AbortSignal): Promise<Checkout> {
  const remote = await forge.remote(pull.number);
  const { url, headRef } = remote;
  const repo = join(clonesIn(home), `${sha256(url).slice(0, 24)}.git`);
  if (!existsSync(repo)) await create(repo, home, pull.head);
  const letGo = keepInUse(repo);
  try {
    // Each request has refs of its own, so that fetches for different requests never meet.
    const head = `refs/proofmark/${pull.number}/head`;
    const target = `refs/proofmark/${pull.number}/target`;
    // One job runs for a request, so a lock here was left by a killed one.
    for (const ref of [head, target]) await rm(join(repo, `${ref}.lock`), { force: true });
    const refspecs = [`+${headRef}:${head}`, `+refs/heads/${pull.target}:${target}`];
    await gitWithRemote(repo, remote, "fetch", ["--no-tags", "--no-write-fetch-head"], refspecs, signal);
    const [fetched, tip = ""] = (await git(["rev-parse", head, target], { cwd: repo })).split("\n");
    if (fetched !== pull.head) throw new ForgeError(`the forge's ${headRef} is not yet at ${pull.head}`);

    const change = await openChange({
      repo,
      base: pull.mergedFrom ?? tip,
      head: pull.head,
      title: pull.title,
      description: pull.description,
    });
    return { tip, clone: repo, change: { ...change, close: () => change.close().finally(letGo) } };
  } catch (error) {
    letGo();
    if (!signal?.aborted && !(error instanceof ForgeError)) await dropIfDamaged(repo);
    throw error;
  }
}

async function create(repo: string, home: string, commit: string): Promise<void> {
  await makePrivateFolder(clonesIn(home));
  const draft = await mkdtemp(`${repo}-`);
  const format = `--object-format=${commit.length === 64 ? "sha256" : "sha1"}`;
  await git(["init", "--quiet", "--bare", "--template=", format], { cwd: draft });
  // Another job may have made it meanwhile.
  await rename(draft, repo).catch(() => rm(draft, { recursive: true }));
}

export async function gitWithRemote(
  cwd: string,
  { url, credentials }: Remote,
  verb: "fetch" | "push",
  flags: string[],
  refspecs: string[],
  signal?: AbortSignal,
): Promise<void> {
  const settings = [
    // A redirect would carry the header to another host.
    "http.followRedirects=false",
    "credential.helper=",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=300",
    "gc.autoDetach=false",
  ].flatMap((setting) => ["-c", setting]);
  // The token goes through the environment: arguments and URLs can be read by others, and end up in logs.
  const env = credentials ? { PROOFMARK_GIT_HEADER: `Authorization: Basic ${btoa(credentials)}` } : undefined;
  if (env) settings.push("--config-env=http.extraHeader=PROOFMARK_GIT_HEADER");
  await git([...settings, verb, "--quiet", ...flags, url, ...refspecs], { cwd, env, signal }).catch((error) => {
    throw new Error(`cannot ${verb} ${url}: ${error.reason ?? messageOf(error)}`);
  });
}

/** The next attempt then starts from a new clone. */
async function dropIfDamaged(repo: string): Promise<void> {
  const check = ["--git-dir=.", "rev-list", "--quiet", "--objects", "--all"];
  await git(check, { cwd: repo }).catch(() => rm(repo, { recursive: true, force: true }));
}
