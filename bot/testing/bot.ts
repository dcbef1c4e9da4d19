import { createHmac } from "node:crypto";
import { join } from "node:path";
import { pino } from "pino";
import { onTestFinished, vi } from "vitest";
import type { Model } from "../../agent/model/index.js";
import type { Store } from "../../agent/store/index.js";
import { operatorConfigSchema } from "../../policies/index.js";
import { scratchFolder } from "../../testing/repo.js";
import { type EventKind, listEvents } from "../audit/index.js";
import { botConfigSchema } from "../config.js";
import { openRecords } from "../database.js";
import { unfinishedJobs } from "../jobs/index.js";
import { readMarker } from "../marker.js";
import { startService } from "../service.js";
import { type FakeForge, startFakeForge } from "./fake-forge.js";

export const eventually = <T>(check: () => T | Promise<T>, timeout = 40_000) =>
  vi.waitFor(check, { timeout, interval: 50 });

/** As GitHub signs it, and as GitLab does. */
export function signedWebhook(payload: object, secret = "hook-secret") {
  const body = JSON.stringify({ repository: { full_name: "team/app" }, ...payload });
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
}

/** The whole service in this process, on SQLite, in front of a fake forge. */
export async function startBot({ type = "github", model, trustModel, answer, ...more }: Options = {}) {
  const forge = await startFakeForge(type);
  const home = scratchFolder();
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
  const config = botConfigSchema.parse({
    ...{ port: 0, adminKey: { env: "admin-key" }, ...more.config },
    forges: { work: { ...site, pollSeconds: 0, ...more.site, repositories: { "team/app": more.repository ?? {} } } },
  });
  const logs: string[] = [];
  const service = await startService({
    ...{ config, role: "all", reveal: (secret: any) => secret.env, readFile: (path) => path },
    session: { home, operator: operatorConfigSchema.parse({}), model, store, trustModel },
    log: pino({}, { write: (line) => void logs.push(line) }),
    answerQuestion: answer ?? (() => Promise.reject(new Error("no question was expected"))),
  });
  const db = await openRecords(join(home, "proofmark.db"));
  onTestFinished(async () => {
    await service.close();
    await db.destroy();
    await forge.stop();
  });

  const hook = (number: number) => sendWebhook(service.url, { pull_request: { number } });
  const idle = () =>
    eventually(async () => {
      const busy = (await unfinishedJobs(db)).filter(({ state }) => state !== "scheduled");
      if (busy.length) throw new Error(`still busy: ${JSON.stringify(busy)}`);
    });
  return {
    ...{ forge, home, db, stored, logs, hook, idle, url: service.url },
    /** Tells the bot of the request, and waits until it has nothing more to do. */
    sync: (number: number) => hook(number).then(idle),
    threads: (number: number) => ownNotes(forge, number, "finding"),
    replies: (number: number) => ownNotes(forge, number, "reply").map(({ body }) => body),
    summary: (number: number) => ownNotes(forge, number, "summary")[0]?.body,
    status: (number: number) => forge.statusOf(forge.at(number).head),
    events: <Kind extends EventKind>(...kinds: Kind[]) => listEvents(db, { kinds }),
  };
}
