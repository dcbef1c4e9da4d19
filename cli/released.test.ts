import { expect, test } from "vitest";
import { formats } from "../agent/report/formats.js";
import { formatReview } from "../agent/report/index.js";
import { reviewChange } from "../agent/run.js";
import { botConfigSchema } from "../bot/config.js";
import { forgeKinds } from "../bot/forges/index.js";
import { keysSchema } from "../gateway/index.js";
import { openChange } from "../mcp-servers/repo/index.js";
import { configSchema, deviationsSchema, operatorConfigSchema, parseSettings } from "../policies/index.js";
import { scriptedReviewer } from "../testing/reviewer.js";
import { released, releasedRepo } from "./testing/released.js";

const reviews = released("reviews");
const schemas = {
  config: configSchema,
  deviations: deviationsSchema,
  operator: operatorConfigSchema,
  bot: botConfigSchema,
  keys: keysSchema,
};

test.each(Object.entries<any>(released("settings")))("settings read as they did: %s", (name, { written, read }) => {
  const now: any = parseSettings(schemas[name.split(",")[0]!], JSON.stringify(written), name);
  // A forge's type matters only for the client that it chooses.
  for (const { forges = {} } of [now, read])
    for (const forge of Object.values<any>(forges)) forge.type = forgeKinds[forge.type].open;
  expect(now).toMatchObject(read);
});

test("a repository's settings, rules, deviations and guidance give the same review", async () => {
  const change = await openChange({ repo: releasedRepo().dir, base: "main", head: "topic" });
  const model = scriptedReviewer([{ path: "price.js", fromLine: 2, title: "The rate is too high" }]);
  const operator = operatorConfigSchema.parse({});
  const review = await reviewChange(change, { model, trustModel: true, operator }).finally(change.close);
  const { status, verdict, findings, suppressed, affects, coverage, notes } = reviews.complete;
  expect(review).toMatchObject({ status, verdict, findings, suppressed, affects, coverage, notes });
  for (const guidance of ["Amounts are whole cents.", "Rates are fractions.", "Keep functions short."])
    expect(JSON.stringify(model.requests)).toContain(guidance);
});

test.each(formats)("saved reviews are printed as %s", (format) => {
  const [complete, unconfirmed, incomplete] = Object.values<any>(reviews).map((review) => formatReview(review, format));
  expect(complete).toMatch(/orders\.js.*The rate is too high/s);
  for (const text of [complete, unconfirmed, incomplete]) {
    expect(text).toContain("is fetched without our client");
    expect(text).not.toMatch(/undefined|NaN/);
  }
  if (format === "json") expect(JSON.parse(complete!)).toEqual(reviews.complete);
  if (format === "text" || format === "markdown") {
    for (const part of ["api.get(url)", "expired on 2020-01-01", "1 waived"]) expect(complete).toContain(part);
    expect(unconfirmed).toContain("failed its first-use check");
    expect(incomplete).toContain("reply is not JSON");
  }
});
