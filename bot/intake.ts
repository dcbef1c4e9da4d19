import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { isCommitId } from "../mcp-servers/repo/index.js";
import { bearerKey, parseJson, sameSecret } from "../util/index.js";
import { plainName } from "./config.js";
import type { Database } from "./database.js";
import { hint, hintOpen, hintWaiting, startServing } from "./jobs/index.js";
import { storeReport, withdrawReport } from "./reports.js";
import { type Repositories, repoKey } from "./repositories.js";

/** GitHub sends no webhook above 25 MB. */
const megabytes = { webhook: 25, report: 64 };

const atMost = (limit: number) =>
  bodyLimit({ maxSize: limit * 2 ** 20, onError: (c) => c.text(`The body is over the limit of ${limit} MB.\n`, 413) });

const bytesOf = async (c: Context) => Buffer.from(await c.req.arrayBuffer());

/** The routes that forges and CI call. */
export function intakeRoutes(db: Database, repositories: Repositories): Hono {
  const app = new Hono();

  app.post("/webhooks/:forge", atMost(megabytes.webhook), async (c) => {
    const site = repositories.sites.find(({ name }) => name.toLowerCase() === c.req.param("forge").toLowerCase());
    if (!site) return c.text("No forge has that name.\n", 404);
    const body = await bytesOf(c);
    if (!site.webhookSecret || !site.kind.isAuthentic(site.webhookSecret, c.req.raw.headers, body)) {
      return c.text("The signature is missing or wrong.\n", 401);
    }
    const isForm = c.req.header("content-type")?.startsWith("application/x-www-form-urlencoded");
    const json = (isForm && new URLSearchParams(body.toString()).get("payload")) || body.toString();
    const payload = parseJson(json);
    if (payload === undefined) return c.text("The body is not JSON.\n", 400);
    const about = site.kind.hintIn(payload);
    if (!about) return c.text("Ignored: not about a pull request.\n");
    const repository = repositories.get(repoKey(site.name, about.repository));
    if (!repository) return c.text("Ignored: the repository is not listed.\n");
    if (repository.listedAs !== repository.key) await startServing(db, repository);
    if (about.number) await hint(db, { repo: repository.key, number: about.number });
    else if (about.commit) await hintOpen(db, repository.key, about.commit);
    else if (repository.settings.merge) await hintWaiting(db, repository.key);
    else return c.text("Ignored: not about a pull request.\n");
    return c.text("Stored.\n", 202);
  });

  const uploadIn = (c: Context) => {
    const [, repo = "", commit = "", name = ""] = /^\/reports\/(.+)\/(.+)\/(.+)$/.exec(c.req.path.toLowerCase()) ?? [];
    return { repo, commit, name };
  };
  app.on(
    ["PUT", "POST", "DELETE"],
    "/reports/*",
    async (c, next) => {
      const key = repositories.entryFor(uploadIn(c).repo)?.reportKey;
      if (key && sameSecret(bearerKey(c.req.raw.headers), key)) return next();
      return c.text("That is not the report key of a repository at /reports/FORGE/REPOSITORY/COMMIT/NAME.\n", 401);
    },
    async (c, next) => {
      if (c.req.method !== "DELETE") return next();
      return (await withdrawReport(db, uploadIn(c)))
        ? c.text("Withdrawn.\n")
        : c.text("There is no such report.\n", 404);
    },
    atMost(megabytes.report),
    async (c) => {
      const upload = uploadIn(c);
      if (!isCommitId(upload.commit)) return c.text("Give the commit's full hash.\n", 400);
      if (!plainName.safeParse(upload.name).success) return c.text("Give the report a plain name.\n", 400);
      const bytes = await bytesOf(c);
      const failed = !["0", "false", undefined].includes(c.req.query("failed"));
      const problem = await storeReport(db, { ...upload, bytes, failed });
      return problem ? c.text(`${problem}\n`, 400) : c.text("Stored.\n", 201);
    },
  );
  return app;
}
