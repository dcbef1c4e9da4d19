// Sends webhooks from a thread of its own, so that the fake forge's blocking git calls stay out of the timings.
import { parentPort, workerData } from "node:worker_threads";

const { url, webhooks, senders } = workerData;

async function send() {
  for (let webhook = webhooks.shift(); webhook; webhook = webhooks.shift()) {
    const sent = performance.now();
    const response = await fetch(url, webhook);
    const text = await response.text();
    if (response.status !== 202) throw new Error(`a webhook was answered with ${text}`);
    parentPort.postMessage(performance.now() - sent);
  }
}
await Promise.all(Array.from({ length: senders }, send));
