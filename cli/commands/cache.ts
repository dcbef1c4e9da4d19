import type { Command } from "commander";
import type { CachePart, Caches } from "../../agent/model/cache/index.js";
import { InputError, sum, unique } from "../../util/index.js";
import { print, printJson } from "../output.js";

export function register(program: Command): void {
  const command = program
    .command("cache")
    .description("show the size of each cache")
    .option("--json", "print JSON")
    .action((flags: { json?: boolean }) =>
      withCaches(async (caches) => {
        const parts = await caches.stats();
        return flags.json ? printJson(parts) : print(table(parts));
      }),
    );
  command
    .command("clear")
    .description("empty the caches; models, jobs, dismissals and the audit record stay")
    .argument("[parts...]", "only these, as `proofmark cache` names them")
    .action((names: string[]) => withCaches((caches) => clear(caches, names)));
}

async function withCaches(action: (caches: Caches) => Promise<void>): Promise<void> {
  const { cachesOf, loadOperatorConfig } = await import("../../app/session.js");
  const { home } = await import("../environment.js");
  await using caches = await cachesOf(home(), await loadOperatorConfig(home()));
  await action(caches);
}

async function clear(caches: Caches, names: string[]): Promise<void> {
  const { responseKind } = await import("../../agent/model/cache/responses.js");
  const parts = await caches.stats();
  const known = unique([responseKind, ...parts.map(({ name }) => name)]);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new InputError(`nothing is cached under "${unknown}"; choose from ${known.join(", ")}`);
  await caches.clear(names.length ? names : undefined);
  const { entries, bytes } = totalOf(parts.filter(({ name }) => !names.length || names.includes(name)));
  print(`Cleared ${entries} ${entries === 1 ? "entry" : "entries"}, ${megabytes(bytes)}.`);
}

const megabytes = (bytes: number) => `${(bytes / 2 ** 20).toFixed(1)} MB`;

const totalOf = (parts: CachePart[]): CachePart => ({
  name: "total",
  entries: sum(parts.map(({ entries }) => entries)),
  bytes: sum(parts.map(({ bytes }) => bytes)),
});

function table(parts: CachePart[]): string {
  const row = (name: string, entries: unknown, size: string) =>
    `${name.padEnd(16)} ${String(entries).padStart(8)} ${size.padStart(12)}`;
  const rows = [...parts, totalOf(parts)].map(({ name, entries, bytes }) => row(name, entries, megabytes(bytes)));
  return [row("cache", "entries", "size"), ...rows].join("\n");
}
