import { Hono, type MiddlewareHandler } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { type AuditEvent, listEvents, loadTrace } from "../audit/index.js";
import type { Database } from "../database.js";
import { sameSecret } from "../forges/index.js";
import { shippedRules } from "../publish/index.js";
import { figuresOf } from "./figures.js";
import { metricsOf } from "./metrics.js";
import { overviewPage } from "./overview.js";
import { reviewPage, rulePage } from "./review-page.js";

/** Takes the key as a bearer token, or from a browser as the password of any user name. */
const needing =
  (adminKey?: string): MiddlewareHandler =>
  async (c, next) => {
    if (!adminKey) return c.text("Set adminKey in the bot's config to switch this on.\n", 404);
    const [, scheme = "", value = ""] = /^(\w+) (.*)/.exec(c.req.header("authorization") ?? "") ?? [];
    const password = Buffer.from(value, "base64")
      .toString()
      .replace(/^[^:]*:/, "");
    c.header("cache-control", "no-store");
    if (sameSecret(scheme.toLowerCase() === "basic" ? password : value, adminKey)) return next();
    return c.text("The password is the bot's adminKey.\n", 401, { "www-authenticate": 'Basic realm="Proofmark"' });
  };

/** The pages hold text from changes and models. They have no scripts, so none may run. */
const inertPage = secureHeaders({
  contentSecurityPolicy: { defaultSrc: ["'none'"], styleSrc: ["'unsafe-inline'"], frameAncestors: ["'none'"] },
  strictTransportSecurity: false,
});

export const metricsRoutes = (db: Database, adminKey?: string): Hono =>
  new Hono().get("/metrics", needing(adminKey), async (c) => c.text(await metricsOf(await figuresOf(db))));

export const dashboardRoutes = (db: Database, adminKey?: string): Hono =>
  new Hono()
    .get("/", needing(adminKey), inertPage, async (c) => c.html(overviewPage(await figuresOf(db))))
    .get("/reviews/:id", needing(adminKey), inertPage, async (c) => {
      const id = c.req.param("id");
      const events = await listEvents(db, { review: id });
      const review = events.find((event): event is AuditEvent<"review"> => event.kind === "review");
      return review ? c.html(reviewPage(review, events, await loadTrace(db, id))) : c.text("No such review.\n", 404);
    })
    .get("/rules/:id{.+}", inertPage, (c) => {
      const rule = shippedRules().find(({ id }) => id === c.req.param("id"));
      return rule ? c.html(rulePage(rule)) : c.text("No such rule.\n", 404);
    });
