import { openModel } from "../../agent/model/index.js";
import { oneLine } from "../../agent/report/inert.js";
import { closing } from "../../util/index.js";
import { cachesOf, loadOperatorConfig, type ModelChoice, modelOptions } from "../session.js";
import { checkAnalyzers, checkGit, checkHome, checkSandbox } from "./machine.js";
import { checkDownloaded, examineModel } from "./model.js";
import type { Diagnosis } from "./types.js";

/** Each result comes as soon as it is known, since the model's can take minutes. */
export async function* diagnose(
  home: string,
  choice: ModelChoice | false,
  trustModel?: boolean,
): AsyncGenerator<Diagnosis> {
  const folder = await checkHome(home);
  yield* await Promise.all([checkGit(), folder, checkSandbox(), checkAnalyzers()]);
  if (!choice || folder.status === "failed") return;
  const operator = await loadOperatorConfig(home);
  const options = modelOptions(home, operator, choice);
  // A download takes gigabytes, so only naming the model starts one.
  const missing = choice.name ? undefined : await checkDownloaded(options);
  if (missing) return yield missing;
  await using model = closing(await openModel(options));
  await using caches = await cachesOf(home, operator);
  yield* examineModel(model, caches.store, trustModel);
}

export function diagnosisText({ name, status, detail, advice }: Diagnosis): string {
  const start = `${status.padEnd(8)}${name.padEnd(20)}`;
  return `${start}${oneLine(detail)}\n${advice ? `${" ".repeat(start.length)}${advice}\n` : ""}`;
}
