import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parsePatch } from "diff";
import { execa } from "execa";
import { type Context, Hono } from "hono";
import { createRepo, type Files } from "../../testing/repo.js";
import { listen } from "../../util/listen.js";
import { githubFace } from "./fake-github.js";
import { gitlabFace } from "./fake-gitlab.js";
import type { Stage } from "./stage.js";

export interface Note {
  id: number;
  author: string;
  body: string;
  /** The id of its thread's first note. */
  root: number;
  /** Set on the first note of an inline thread. */
  place?: any;
  resolved?: boolean;
}

export interface Request {
  number: number;
  title: string;
  author: string;
  head: string;
  target: string;
  state: "open" | "closed" | "merged";
  draft: boolean;
  fork: boolean;
  conflict: boolean;
  reviewers: string[];
  /** Those of them who ask for changes, on GitLab. */
  objecting?: string[];
  updatedAt: number;
  notes: Note[];
  mergedFrom?: string;
  /** On GitLab, the one that decides the merge. */
  headPipeline?: Pipeline;
}

export interface Pipeline {
  id: number;
  project_id: number;
  sha: string;
  ref: string;
  source: string;
  /** The request that it ran for. */
  number?: number;
}

interface CommitStatus {
  id: number;
  commit: string;
  name: string;
  state: string;
  description?: string;
  target_url?: string;
  pipeline?: Pipeline;
}

/** `stored`: the write takes effect although the answer is an error. */
type Fault = (
  call: string,
) => { status: number; headers?: Record<string, string>; stored?: boolean; message?: string } | undefined;

/** What both fakes hold: a real git repository, its requests and their comments. */
export class World {
  readonly repo = createRepo(mkdtempSync(join(tmpdir(), "proofmark-forge-")));
  readonly requests = new Map<number, Request>();
  readonly statuses: CommitStatus[] = [];
  readonly pipelines: Pipeline[] = [];
  /** Each API call, as `METHOD path`. */
  readonly calls: string[] = [];
  /** Calls that the fake does not know. */
  readonly unexpected: string[] = [];
  readonly tokens = new Set(["bot-token-0123456789"]);
  url = "";
  isPublic = false;
  protectedBranch?: string;
  /** Whether the bot's user has been added to the repository. */
  isMember = true;
  deletesBranches = false;
  appKey?: string;
  fault?: Fault;
  /** Stands for a diff that the forge sees differently. */
  refusedPath?: string;
  private lastId = 1000;

  nextId = () => ++this.lastId;
  request = (c: Context) => this.requests.get(Number(c.req.param("number")));

  add(request: Request, note: Omit<Note, "id" | "root"> & { root?: number }): Note {
    const id = this.nextId();
    request.updatedAt = Date.now();
    request.notes.push({ ...note, id, root: note.root ?? id });
    return request.notes.at(-1)!;
  }

  mergeBase = (request: Request) =>
    request.mergedFrom ?? this.repo.git("merge-base", request.target, request.head).trim();

  /** The lines on which a comment can stand, by git's own diff. */
  diff(request: Request) {
    const text = this.repo.git("-c", "core.quotePath=false", "diff", "-M", this.mergeBase(request), request.head);
    return parsePatch(text).flatMap((file) => {
      const [before, after] = [file.oldFileName, file.newFileName].map((name) => name?.match(/^[ab]\/(.*)/s)?.[1]);
      if ((after ?? before) === this.refusedPath) return [];
      return file.hunks.flatMap(({ lines, oldStart, newStart }, hunk) => {
        let [oldLine, newLine] = [oldStart, newStart];
        return lines
          .filter((line) => line[0] !== "\\")
          .map((line) => ({
            ...{ path: after ?? before, oldPath: before ?? after, hunk, kind: line[0] },
            oldLine: line[0] === "+" ? undefined : oldLine++,
            newLine: line[0] === "-" ? undefined : newLine++,
          }));
      });
    });
  }

  merge(request: Request, deleteBranch: boolean) {
    request.mergedFrom = this.mergeBase(request);
    this.repo.git("checkout", "-q", request.target);
    this.repo.git("merge", "-q", "--no-ff", "-m", "Merge", request.head);
    if (deleteBranch) this.repo.git("branch", "-qD", `topic-${request.number}`);
    request.state = "merged";
  }

  /** On GitLab, CI starts a pipeline for the request: of its commit, or of that commit merged into its target. */
  startPipeline(request: Request, { merged = false, project_id = 1 } = {}): Pipeline {
    const { number, head, target } = request;
    const sha = merged
      ? this.repo.git("commit-tree", "-m", "Merge", "-p", target, "-p", head, `${head}^{tree}`).trim()
      : head;
    const ref = `refs/merge-requests/${number}/${merged ? "merge" : "head"}`;
    request.headPipeline = { id: this.nextId(), project_id, sha, ref, source: "merge_request_event", number };
    this.pipelines.push(request.headPipeline);
    return request.headPipeline;
  }

  /** To whatever is checked out, or to a branch or a commit. Starting git is most of what these tests cost. */
  moveHead(request: Request, to = "HEAD") {
    request.head = /^[\da-f]{40}$/.test(to) ? to : this.repo.git("rev-parse", to).trim();
    request.updatedAt = Date.now();
    for (const kind of ["pull", "merge-requests"]) {
      this.repo.write({ [`.git/refs/${kind}/${request.number}/head`]: `${request.head}\n` });
    }
  }

  /** Pages as both forges cut them. */
  paged(c: Context, items: unknown[], defaultSize: number) {
    const page = Number(c.req.query("page") ?? 1);
    const size = Math.min(100, Number(c.req.query("per_page") ?? defaultSize));
    const more = items.length > page * size;
    const next = new URL(c.req.url);
    next.searchParams.set("page", String(page + 1));
    c.header("x-next-page", more ? String(page + 1) : "");
    if (more) c.header("link", `<${next}>; rel="next"`);
    return items.slice((page - 1) * size, page * size);
  }
}

/** A strict GitHub Enterprise Server or GitLab on loopback. */
export async function startFakeForge(type: "github" | "gitlab") {
  const world = new World();
  const { repo } = world;
  const settings = "[receive]\ndenyCurrentBranch = updateInstead\n[maintenance]\nauto = false\n";
  appendFileSync(join(repo.dir, ".git/config"), settings);
  repo.commit({ "README.md": "An app.\n" }, "Start");

  const app = new Hono();
  app.all("/team/app.git/*", (c) => serveGit(c, world));
  app.use("/api/*", async (c, next) => {
    const call = `${c.req.method} ${c.req.path}`;
    world.calls.push(call);
    const fault = world.fault?.(call);
    if (!fault || fault.stored) await next();
    if (fault) c.res = Response.json({ message: fault.message ?? "An injected fault" }, fault);
  });
  app.route("/api", (type === "github" ? githubFace : gitlabFace)(world));
  app.notFound((c) => {
    world.unexpected.push(`${c.req.method} ${c.req.path}`);
    return c.json({ message: "Not Found" }, 404);
  });
  const server = await listen(app.fetch, "127.0.0.1", 0);
  world.url = server.url;

  const at = (number: number) => world.requests.get(number)!;
  const stage: Stage = {
    address: { type, url: world.url, repository: "team/app", token: [...world.tokens][0]! },
    async land(files) {
      repo.git("checkout", "-q", "main");
      repo.commit(files);
    },
    async open(files: Files) {
      const number = world.requests.size + 1;
      const facts = { title: `Change ${number}`, author: "ada", target: "main", reviewers: ["reviewer-bot"] };
      const flags = { draft: false, fork: false, conflict: false };
      const request: Request = { number, ...facts, ...flags, state: "open", head: "", updatedAt: 0, notes: [] };
      repo.git("checkout", "-q", "-b", `topic-${number}`, "main");
      world.moveHead(request, repo.commit(files));
      world.requests.set(number, request);
      return number;
    },
    async openTwin(of) {
      const number = world.requests.size + 1;
      const twin: Request = {
        ...at(of),
        number,
        state: "open",
        target: "side",
        reviewers: [],
        notes: [],
        headPipeline: undefined,
      };
      repo.git("branch", "--force", "side", `${twin.head}~`);
      repo.git("checkout", "-q", "-b", `topic-${number}`, twin.head);
      world.moveHead(twin, twin.head);
      world.requests.set(number, twin);
      return number;
    },
    async close(number) {
      at(number).state = "closed";
    },
    async push(number, files) {
      repo.git("checkout", "-q", `topic-${number}`);
      world.moveHead(at(number), repo.commit(files));
    },
    async say(number, author, body, to) {
      world.add(at(number), { author, body, root: at(number).notes.find(({ id }) => id === to?.id)?.root });
    },
    async resolveAll(number) {
      for (const note of at(number).notes) note.resolved = true;
    },
    async setCheck(commit, name, succeeded) {
      const request = [...world.requests.values()].find(({ head }) => head === commit)!;
      const pipeline = request.headPipeline?.sha === commit ? request.headPipeline : world.startPipeline(request);
      world.statuses.push({ id: world.nextId(), commit, name, pipeline, state: succeeded ? "success" : "failed" });
    },
    statusOf: async (commit, name = "proofmark") =>
      world.statuses.findLast((one) => one.commit === commit && one.name === name)?.state,
    hasBranchOf: async (number) => repo.git("branch", "--list", `topic-${number}`) !== "",
  };
  return {
    ...stage,
    world,
    at,
    urlOf: (number: number) => `${world.url}/team/app/${type === "github" ? "pull" : "-/merge_requests"}/${number}`,
    async stop() {
      server.close();
      rmSync(repo.dir, { recursive: true, force: true });
      if (world.unexpected.length) throw new Error(`The forge got calls that it does not know: ${world.unexpected}`);
    },
  };
}
export type FakeForge = Awaited<ReturnType<typeof startFakeForge>>;

/** Git's smart protocol, version 2. */
async function serveGit(c: Context, world: World) {
  const password = atob(c.req.header("authorization")?.replace("Basic ", "") ?? "").split(":")[1];
  if (!world.isPublic && !world.tokens.has(password!)) return c.text("", 401, { "www-authenticate": "Basic" });
  const advertise = c.req.method === "GET";
  const body = Buffer.from(await c.req.arrayBuffer());
  const service = c.req.url.includes("receive-pack") ? "receive-pack" : "upload-pack";
  const args = [service, "--stateless-rpc", ...(advertise ? ["--advertise-refs"] : []), world.repo.dir];
  const { stdout } = await execa("git", args, {
    input: c.req.header("content-encoding") === "gzip" ? gunzipSync(body) : body,
    env: { GIT_PROTOCOL: "version=2" },
    encoding: "buffer",
    stripFinalNewline: false,
  });
  const isPush = service === "receive-pack";
  for (const request of isPush && !advertise ? world.requests.values() : [])
    world.moveHead(request, `topic-${request.number}`);
  const preamble = isPush && advertise ? "001f# service=git-receive-pack\n0000" : "";
  const type = `application/x-git-${service}-${advertise ? "advertisement" : "result"}`;
  return new Response(Buffer.concat([Buffer.from(preamble), stdout]), { headers: { "content-type": type } });
}
