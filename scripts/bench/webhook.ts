import { storm } from "../../bot/testing/storm.js";
import { quantile } from "../../util/index.js";
import type { Row } from "./support/row.js";

const requests = 100;

/** 500 webhooks from four senders at once, while the service reviews with a scripted model and loses a worker. */
export async function run(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [setUp, name] of [
    ["embedded", "one process, SQLite"],
    ["spread", "two workers, Redis, PostgreSQL"],
  ] as const) {
    const { answerMs, seconds, killedMidway, lost, duplicates, unrecorded } = await storm(setUp, requests);
    if (!killedMidway) throw new Error(`${name}: no worker was killed midway`);
    const at = (share: number) => `${quantile(answerMs, share)?.toFixed(0)} ms`;
    rows.push(
      { measure: `${name}: webhook answer, median and p95`, value: `${at(0.5)}, ${at(0.95)}` },
      { measure: `${name}: lost, duplicated, unrecorded`, value: `${lost}, ${duplicates}, ${unrecorded}` },
      { measure: `${name}: ${requests} requests reviewed in`, value: `${seconds.toFixed(0)} s` },
    );
  }
  return rows;
}
