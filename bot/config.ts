import { z } from "zod";
import {
  configSchema,
  countSetting as count,
  filterSettings,
  oneOf,
  severities,
  textSetting as text,
} from "../policies/index.js";
import { forgeKinds, forgeTypes, mergeMethods } from "./forges/index.js";

const httpUrl = z
  .url({ protocol: /^https?$/, error: "expected an http or https URL" })
  .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), "a URL may not hold credentials")
  .overwrite((url) => url.replace(/\/+$/, ""));

const secret = z.union([z.strictObject({ env: text }), z.strictObject({ file: text })], {
  error: 'expected {"env": "VARIABLE"} or {"file": "PATH"}: a secret is never written in this file',
});
/** Where a secret is kept. Only `cli/` looks it up. */
export type Secret = z.output<typeof secret>;
export type Reveal = (secret: Secret) => string;

/** Part of a URL path, so it needs no escaping. */
export const plainName = z.string().regex(/^\w[\w.-]{0,63}$/, "expected letters, digits, dots, dashes or underscores");

const commentsSchema = z.strictObject({
  max: z.int().nonnegative().default(15).describe("The most inline threads on one request."),
  floor: oneOf(severities).default("medium").describe("The lowest severity that gets an inline comment."),
});
export const defaultCommentLimits = commentsSchema.parse({});

const mergeSchema = z.strictObject({
  checks: z.array(text).describe("Checks that must have succeeded on the reviewed commit."),
  method: oneOf(mergeMethods).default("merge").describe("How the request is merged."),
  unreadPaths: z.array(text).default([]).describe("Globs of files that may be merged without having been read."),
  recheckSeconds: count.default(300).describe("How often a waiting request is looked at again."),
});
export type MergeSettings = z.output<typeof mergeSchema>;

const repositorySchema = z
  .strictObject({
    mode: oneOf(["shadow", "advisory", "enforcing"]).default("advisory").describe("What is posted."),
    comments: commentsSchema.prefault({}),
    authorMayDismiss: z.boolean().default(false).describe("Lets an author dismiss a finding that blocks the merge."),
    pushFixes: z.boolean().default(false).describe("Lets `@proofmark fix` push to a request's branch."),
    run: z.boolean().default(false).describe("Runs the changed code in the sandbox."),
    guidelinesFile: text.optional().describe("Local guidelines for this repository alone."),
    reportKey: secret.optional().describe("Lets CI upload analyzer reports."),
    requiredReports: z.array(plainName).default([]).describe("Reports without which a review is incomplete."),
    merge: mergeSchema.optional().describe("Switches the merge gate on."),
  })
  .refine(({ mode, merge }) => !(merge && mode === "shadow"), "the merge gate cannot run in shadow mode")
  .refine((it) => it.reportKey || !it.requiredReports.length, "requiredReports needs a reportKey");
export type RepositorySettings = z.output<typeof repositorySchema>;

/** Records and webhook paths ignore letter case, so two names that differ only in it would share them. */
const namesDiffer = (named: object) =>
  new Set(Object.keys(named).map((name) => name.toLowerCase())).size === Object.keys(named).length;

/** It ends up in URLs, so no part of it may be `..`. */
export const repositoryName = /^\w[\w.-]*(\/\.?[\w-][\w.-]*)+$/;

/** `OWNER/*` stands for every name that starts with its prefix. */
export const isPattern = (key: string): boolean => key.endsWith("/*");
export const prefixOf = (pattern: string): string => pattern.slice(0, -1);

const isNameOrPattern = (name: string) => repositoryName.test(isPattern(name) ? `${prefixOf(name)}any` : name);

const forgeSchema = z
  .strictObject({
    type: oneOf(forgeTypes),
    url: httpUrl.describe("The address that people open in a browser."),
    token: secret.optional().describe("The access token of the bot's user."),
    app: z.strictObject({ id: count, privateKey: secret }).optional().describe("A GitHub App, in place of a token."),
    webhookSecret: secret.optional().describe("Without it, every webhook is refused."),
    pollSeconds: z.int().nonnegative().default(120).describe("How often open requests are listed; 0 for never."),
    repositories: z.record(z.string().refine(isNameOrPattern), repositorySchema, {
      error: ({ code }) => (code === "invalid_key" ? 'expected a name such as "team/app" or "team/*"' : undefined),
    }),
  })
  .refine(({ token, app }) => !token !== !app, 'give either "token" or "app"')
  .refine(({ type, app }) => !app || forgeKinds[type].hasApps, 'this type of forge has no "app"; give "token"')
  .refine((it) => it.webhookSecret || it.pollSeconds, "with neither webhookSecret nor pollSeconds, nothing is reviewed")
  .refine(({ repositories }) => namesDiffer(repositories), "a repository is listed twice");

const organisationSchema = z.strictObject({
  failOn: oneOf(severities).optional().describe("A repository may fail on less severe findings too, never on fewer."),
  filter: oneOf(filterSettings).optional().describe("A repository may show more findings, never fewer."),
  rules: z.record(text, oneOf(severities)).default({}).describe("A rule id or glob, mapped to its severity."),
  deviable: z.array(text).default([]).describe("Those of the rules above that a repository's deviations may waive."),
  ignore: z
    .array(text)
    .optional()
    .describe("Replaces each repository's own list. Empty by default where rules or standards are required."),
  standards: configSchema.shape.standards,
  guidelines: configSchema.shape.guidelines,
});
export type Organisation = z.output<typeof organisationSchema>;

export const defaultCloneLimits = { maxMegabytes: 20_480, maxDays: 14 };

const cacheLimits = ({ maxMegabytes, maxDays }: typeof defaultCloneLimits) =>
  z.strictObject({ maxMegabytes: count.default(maxMegabytes), maxDays: count.default(maxDays) }).prefault({});

/** `bot.json` in `PROOFMARK_HOME`. */
export const botConfigSchema = z
  .strictObject({
    $schema: z.string().optional(),
    host: text.default("127.0.0.1").describe("The address to listen on."),
    port: z.int().min(0).max(65_535).default(8377).describe("The port to listen on."),
    publicUrl: httpUrl.optional().describe("Where people reach this service, for links in comments."),
    adminKey: secret.optional().describe("Opens the dashboard and the metrics."),
    databaseUrl: secret.optional().describe("A PostgreSQL URL, in place of the SQLite file."),
    redisUrl: secret.optional().describe("Spreads jobs over workers."),
    jobs: z
      .strictObject({
        concurrency: count.default(4).describe("Requests that one process works on at once."),
        leaseSeconds: count.default(30).describe("How long a dead worker's job waits for another worker."),
        retrySeconds: count.default(30).describe("The first wait after an incomplete review; it doubles each time."),
      })
      .prefault({}),
    alerts: z
      .strictObject({
        desktop: z.boolean().default(false).describe("Show a desktop notification."),
        webhookUrl: secret.optional().describe("Gets each alert as JSON."),
        repeatMinutes: z.number().positive().default(60).describe("The time between repeats of an alert."),
      })
      .prefault({}),
    clones: cacheLimits(defaultCloneLimits),
    traces: cacheLimits({ maxMegabytes: 512, maxDays: 30 }),
    organisation: organisationSchema.prefault({}),
    forges: z
      .record(plainName, forgeSchema)
      .refine((forges) => Object.keys(forges).length, "name at least one forge")
      .refine(namesDiffer, "a forge is listed twice"),
  })
  .refine(
    ({ alerts, forges }) =>
      alerts.desktop ||
      alerts.webhookUrl ||
      !Object.values(forges).some(({ repositories }) => Object.values(repositories).some(({ merge }) => merge)),
    "the merge gate needs alerts.desktop or alerts.webhookUrl, so that a person hears of what it cannot merge",
  );
export type BotConfig = z.output<typeof botConfigSchema>;
