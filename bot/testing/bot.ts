import { createHmac } from "node:crypto";
import { join } from "node:path";
import { pino } from "pino";
import { expect, onTestFinished, vi } from "vitest";
import type { Model } from "../../agent/model/index.js";
import { applyFixes } from "../../app/fixes/apply.js";
import { operatorConfigSchema } from "../../policies/index.js";
import { scratchFolder } from "../../testing/repo.js";
import type { Store } from "../../util/index.js";
import { type EventKind, listEvents } from "../audit/index.js";
import { botConfigSchema } from "../config.js";
import { type Database, openRecords } from "../database.js";
import { waitingJobs } from "../jobs/index.js";
import { readMarker } from "../marker.js";
import { startService } from "../service.js";
import { type FakeForge, startFakeForge } from "./fake-forge.js";

export const eventually = <T>(check: () => T | Promise<T>, timeout = 40_000) =>
  vi.waitFor(check, { timeout, interval: 20 });

export const unfinishedJobs = async (db: Database) =>
  (await waitingJobs(db)).filter(({ runAt }) => runAt !== undefined);

export const pauses = { lookMs: 20, firstRetryMs: 200 };

/** As GitHub signs it, and as GitLab does. */
export function signedWebhook(payload: object, secret = "hook-secret") {
  const body = JSON.stringify({
    repository: { full_name: "team/app" },
    project: { path_with_namespace: "team/app" },
    ...payload,
  });
  const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
  const headers = { "x-hub-signature-256": signature, "x-gitlab-token": secret };
  return { method: "POST", body, headers };
}

export const sendWebhook = (service: string, payload: object, secret?: string) =>
  fetch(`${service}/webhooks/work`, signedWebhook(payload, secret));

export const ownNotes = (forge: FakeForge, number: number, kind: string) =>
  forge.at(number).notes.filter(({ author, body }) => author === "reviewer-bot" && readMarker(body)?.kind === kind);

interface Options {
  type?: "github" | "gitlab";
  model?: Model;
  trustModel?: boolean;
  /** Added to the config's top level, its forge and its repository. A secret's variable name is its value. */
  config?: object;
  site?: object;
  repository?: object;
  answer?: (question: any) => Promise<string>;
  /** In place of new ones. */
  forge?: FakeForge;
  home?: string;
}

/** The whole service in this process, on SQLite, in front of a fake forge. */
export async function startBot({ type = "github", model, trustModel, answer, ...first }: Options = {}) {
  const forge = first.forge ?? (await startFakeForge(type));
  const home = first.home ?? scratchFolder();
  const stored = new Map<string, unknown>();
  const store: Store = {
    get: async (kind, key) => structuredClone(stored.get(`${kind} ${key}`)) as any,
    put: async (kind, key, value) => void stored.set(`${kind} ${key}`, value),
  };
  const site = {
    type,
    url: forge.world.url,
    token: { env: forge.address.token },
    webhookSecret: { env: "hook-secret" },
  };
  const logs: string[] = [];
  async function start(more: Options) {
    const config = botConfigSchema.parse({
      ...{ port: 0, adminKey: { env: "admin-key" }, ...more.config },
      forges: { work: { ...site, pollSeconds: 0, repositories: { "team/app": more.repository ?? {} }, ...more.site } },
    });
    const log = pino({}, { write: (line) => void logs.push(line) });
    return startService({
      ...{
        config,
        log,
        pauses,
        applyFixes,
        role: "all",
        reveal: (secret: any) => secret.env,
        readFile: (path) => path,
      },
      session: { home, operator: operatorConfigSchema.parse({}), model, store, trustModel },
      answerQuestion: answer ?? (() => Promise.reject(new Error("no question was expected"))),
    });
  }
  let service = await start(first);
  const { url } = service;
  const location = (first.config as any)?.databaseUrl?.env ?? join(home, "proofmark.db");
  let db = await openRecords(location);
  onTestFinished(async () => {
    await service.close();
    await db.destroy();
    if (!first.forge) await forge.stop();
  });
  // What a service does as it starts would otherwise mix with the test's own first calls.
  await eventually(async () => {
    await db.selectFrom("health").select("part").where("part", "=", "forge work").executeTakeFirstOrThrow();
    await db.selectFrom("repositories").select("repo").where("settings", "is not", null).executeTakeFirstOrThrow();
  });

  /** With other settings, once they have been taken in. `meanwhile` runs while the service is down. */
  async function restart(more: Options = {}, meanwhile?: () => unknown) {
    await service.close();
    await db.destroy();
    await meanwhile?.();
    db = await openRecords(location);
    const hashes = () => db.selectFrom("repositories").select("settings").execute();
    const before = await hashes();
    service = await start({
      ...first,
      ...more,
      config: { ...first.config, ...more.config, port: Number(new URL(url).port) },
    });
    if (Object.keys(more).length) await eventually(async () => expect(await hashes()).not.toEqual(before));
  }

  const hook = (number: number) => sendWebhook(url, { pull_request: { number }, merge_request: { iid: number } });
  const idle = () =>
    eventually(async () => {
      const busy = (await unfinishedJobs(db)).filter(({ state }) => state !== "scheduled");
      if (busy.length) throw new Error(`still busy: ${JSON.stringify(busy)}`);
    });
  return {
    ...{ forge, home, stored, logs, hook, idle, restart, url },
    get db() {
      return db;
    },
    /** Tells the bot of the request, and waits until it has nothing more to do. */
    sync: (number: number) => hook(number).then(idle),
    threads: (number: number) => ownNotes(forge, number, "finding"),
    replies: (number: number) => ownNotes(forge, number, "reply").map(({ body }) => body),
    summary: (number: number) => ownNotes(forge, number, "summary")[0]?.body,
    /** The latest status of that name on the request's commit. */
    shownOn: (number: number, name = "proofmark") =>
      forge.world.statuses.findLast((one) => one.commit === forge.at(number).head && one.name === name),
    status: (number: number) => forge.statusOf(forge.at(number).head),
    events: <Kind extends EventKind>(...kinds: Kind[]) => listEvents(db, { kinds }),
  };
}
