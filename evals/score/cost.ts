import {
  loadExchanges,
  type Result,
  type Run,
  runFiles,
  type Tokenizer,
  tokenSource,
  tokensSpent,
} from "../run/index.js";

export interface Cost {
  tokens?: number;
  calls?: number;
  seconds?: number;
}

/** What each complete review of a run cost. An incomplete one stopped early, and would flatter the mean. */
export async function costsOf(run: Run<unknown>, tokenizer?: Tokenizer) {
  const costs = new Map<string, Cost>();
  const sources = new Set<string>();
  for (const { id, status, seconds } of run.results.values()) {
    if (status !== "complete") continue;
    const exchanges = await loadExchanges(runFiles(run.folder, id).exchanges);
    if (exchanges.length) sources.add(tokenSource(exchanges, tokenizer));
    costs.set(id, {
      seconds,
      ...(run.model && { calls: exchanges.length, tokens: tokensSpent(exchanges, tokenizer) }),
    });
  }
  return { costs, tokenSource: [...sources].join(" or ") || undefined };
}

export interface Gap {
  id: string;
  status: Exclude<Result["status"], "complete"> | "not run";
  reason?: string;
}

/** The cases without a complete review. */
export const gapsOf = ({ cases, results }: Run<{ id: string }>): Gap[] =>
  cases.flatMap(({ id }): Gap[] => {
    const result = results.get(id);
    if (result?.status === "complete") return [];
    return [{ id, status: result?.status ?? "not run", reason: result?.failures.join("; ") }];
  });
