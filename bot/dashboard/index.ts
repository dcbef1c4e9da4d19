import { createHmac } from "node:crypto";
import { type Context, Hono, type MiddlewareHandler } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { z } from "zod";
import { bearerKey, sameSecret } from "../../util/index.js";
import { type AuditEvent, append, eventKinds, latestEvents, listEvents, loadTrace, originsOf } from "../audit/index.js";
import { notesOf, removeNote } from "../conversation/index.js";
import type { Database, RequestKey } from "../database.js";
import { hint, waitingJobs } from "../jobs/index.js";
import { shippedRules } from "../publish/index.js";
import { loadRecord } from "../request/record.js";
import { figuresOf } from "./figures.js";
import { requestPath } from "./layout.js";
import { errorsPage, pageSize, requestPage, reviewsPage } from "./lists.js";
import { metricsOf } from "./metrics.js";
import { overviewPage } from "./overview.js";
import { detailKinds, reviewPage, rulePage } from "./review-page.js";

/** Takes the key as a bearer token, or from a browser as the password of any user name. */
const needing =
  (adminKey?: string): MiddlewareHandler =>
  async (c, next) => {
    if (!adminKey) return c.text("Set adminKey in the bot's config to switch this on.\n", 404);
    const [, basic = ""] = /^basic (.*)/i.exec(c.req.header("authorization") ?? "") ?? [];
    const password = Buffer.from(basic, "base64")
      .toString()
      .replace(/^[^:]*:/, "");
    c.header("cache-control", "no-store");
    if (sameSecret(bearerKey(c.req.raw.headers) ?? password, adminKey)) return next();
    return c.text("The password is the bot's adminKey.\n", 401, { "www-authenticate": 'Basic realm="Proofmark"' });
  };

/** The pages hold text from changes and models. They have no scripts, so none may run. */
const inertPage = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    styleSrc: ["'unsafe-inline'"],
    formAction: ["'self'"],
    frameAncestors: ["'none'"],
  },
  strictTransportSecurity: false,
});

export const metricsRoutes = (db: Database, adminKey?: string): Hono =>
  new Hono().get("/metrics", needing(adminKey), async (c) => c.text(await metricsOf(await figuresOf(db))));

/** Who the audit record says pressed a button. */
const operator = "the operator";

const wholeNumber = z.coerce.number().pipe(z.int32().positive());
const requestSchema = z.object({ repo: z.string(), number: wholeNumber });

export function dashboardRoutes(db: Database, adminKey?: string): Hono {
  const admin = needing(adminKey);
  // A browser sends the password along with any site's form. Only our own pages hold this.
  const token = createHmac("sha256", adminKey ?? "")
    .update("form")
    .digest("hex");
  const ownForm: MiddlewareHandler = async (c, next) =>
    sameSecret(String((await c.req.parseBody()).token), token) ? next() : c.text("Use the dashboard's button.\n", 403);
  const paging = (c: Context) => ({ before: wholeNumber.safeParse(c.req.query("before")).data, limit: pageSize + 1 });
  const isOpen = async (key: RequestKey) => (await loadRecord(db, key)).head !== null;

  return new Hono()
    .get("/", admin, inertPage, async (c) => c.html(overviewPage(await figuresOf(db), await notesOf(db), token)))
    .get("/reviews", admin, inertPage, async (c) => {
      const words = c.req.query("q") ?? "";
      return c.html(reviewsPage(await latestEvents(db, { kinds: ["review"] }, { ...paging(c), words }), words));
    })
    .get("/errors", admin, inertPage, async (c) =>
      c.html(errorsPage(await latestEvents(db, { kinds: ["error"] }, paging(c)))),
    )
    .get("/reviews/:id", admin, inertPage, async (c) => {
      const id = c.req.param("id");
      const events = await listEvents(db, { review: id });
      const review = events.find((event): event is AuditEvent<"review"> => event.kind === "review");
      if (!review) return c.text("No such review.\n", 404);
      const trace = await loadTrace(db, id);
      return c.html(reviewPage(review, events, trace, await originsOf(db, review.repo, trace ?? [])));
    })
    .get("/request", admin, inertPage, async (c) => {
      const { data: key } = requestSchema.safeParse(c.req.query());
      if (!key) return c.text("No such request.\n", 404);
      const kinds = eventKinds.filter((kind) => !detailKinds.includes(kind));
      const events = await latestEvents(db, { ...key, kinds }, paging(c));
      const job = (await waitingJobs(db)).find(({ repo, number }) => repo === key.repo && number === key.number);
      return c.html(requestPage(key, events, { open: await isOpen(key), why: job?.why, token }));
    })
    .post("/retry", admin, ownForm, async (c) => {
      const { data: key } = requestSchema.safeParse(await c.req.parseBody());
      if (!key || !(await isOpen(key))) return c.text("No such request is open.\n", 404);
      await db.transaction().execute(async (transaction) => {
        await append(transaction, key, [{ kind: "retry", data: { by: operator } }]);
        await hint(transaction, key);
      });
      return c.redirect(requestPath(key), 303);
    })
    .post("/forget", admin, ownForm, async (c) => {
      const form = await c.req.parseBody();
      const note = (await notesOf(db)).find(({ repo, id }) => repo === form.repo && id === form.id);
      if (!note) return c.text("No such note.\n", 404);
      await db.transaction().execute((transaction) => removeNote(transaction, { repo: note.repo }, note, operator));
      return c.redirect("./", 303);
    })
    .get("/rules/:id{.+}", inertPage, (c) => {
      const rule = shippedRules().find(({ id }) => id === c.req.param("id"));
      return rule ? c.html(rulePage(rule)) : c.text("No such rule.\n", 404);
    });
}
